import { readFileSync } from "node:fs";
import { join } from "node:path";
import { checkpoints, compactCheckpoint, safetensorsFile } from "../support/checkpoints.ts";
import { decode, maxDifference } from "../support/pictures.ts";
import { expect, png, test, type User, upload } from "./page-user.ts";

function drop({ page }: User, name: string, bytes: Uint8Array) {
  return page.evaluate(
    ([name, base64]) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], name));
      document.body.dispatchEvent(
        Object.assign(new Event("drop", { bubbles: true, cancelable: true }), { dataTransfer }),
      );
    },
    [name, Buffer.from(bytes).toString("base64")] as const,
  );
}

test("a dropped checkpoint shows its family, and gives spandrel's picture", async ({ user, page }, info) => {
  test.skip(!!checkpoints.skip, `${checkpoints.skip}`);
  const read = (file: string) => readFileSync(join(checkpoints.path, file));
  await user.open();
  await user.choose(upload("input.png", read("input.png")));
  await drop(user, "4x-mine.pth", read("esrgan-4x-trunk.pth"));
  await expect(page.locator(".hint", { hasText: "ESRGAN 4×" })).toBeVisible();
  await expect(user.radio("4×")).toBeChecked();
  const expected = await decode(read("esrgan-4x-trunk.expected.png"));
  expect(maxDifference(await user.result(), expected)).toBeLessThanOrEqual(1);
  await expect(user.fact("Family and scale")).toHaveText("ESRGAN 4×");
  await page.screenshot({ path: info.outputPath("checkpoint.png") });
});

test("a checkpoint is kept between visits, and only choosing it selects its scale", async ({
  user,
  page,
}) => {
  const family = page.locator(".hint", { hasText: "Compact 3×" });
  await user.open();
  await drop(user, "mine.safetensors", compactCheckpoint(3, 0));
  await expect(user.radio("3×")).toBeChecked();
  await user.radio("2×").check();
  await expect
    .poll(() => page.evaluate(async () => (await (await caches.open("kakudai-own-models-v1")).keys()).length))
    .toBe(1);

  await page.reload();
  await expect(family).toBeVisible();
  await expect(user.radio("2×")).toBeChecked();
  await user.field("Model").selectOption("lite");
  await expect(family).toHaveCount(0);
  await user.field("Model").selectOption({ label: "mine.safetensors" });
  await expect(user.radio("3×")).toBeChecked();
  await user.choose(await png("a.png"));
  expect(await user.result()).toMatchObject({ width: 72, height: 48 });
});

test("a slow checkpoint says so before any job", async ({ user, page }) => {
  const zeros = (...shape: number[]) => ({ shape, valueAt: () => 0 });
  const wide = {
    "body.0.weight": zeros(96, 3, 3, 3),
    "body.1.weight": zeros(96),
    "body.2.weight": zeros(96, 96, 21, 21),
    "body.3.weight": zeros(96),
    "body.4.weight": zeros(12, 96, 3, 3),
  };
  await user.open();
  await user.unfold("Advanced");
  await user.field("Use your own network").setInputFiles(upload("wide.safetensors", safetensorsFile(wide)));
  await expect(page.getByText("about 5 times the work of cunet")).toBeVisible();
  await user.field("Model").selectOption("lite");
  await expect(page.getByText("the work of cunet")).toHaveCount(0);
});

test("a checkpoint of another family is refused, with what to do", async ({ user, page }) => {
  await user.open();
  await user.choose(await png("a.png"));
  await drop(user, "other.ckpt", safetensorsFile({ "layer.weight": { shape: [1], valueAt: () => 1 } }));
  await expect(page.getByRole("alert")).toContainText(/other\.ckpt.*ESRGAN.*ONNX/);
});
