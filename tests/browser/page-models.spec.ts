import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { root, testModel } from "../support/data.ts";
import { folderWith } from "../support/folders.ts";
import { maxDifference } from "../support/pictures.ts";
import { userNetwork } from "../support/user-networks.ts";
import { expect, png, test, type User, upload } from "./page-user.ts";

const lite = readFileSync(join(root, "models/lite/scale2x.onnx"));
const load = (user: User, name: string, bytes: Uint8Array | string) =>
  user.field("Use your own network").setInputFiles(upload(name, bytes));
const chosen = (user: User) => user.field("Model").locator("option:checked");
const keptCount = (user: User) =>
  user.page.evaluate(async () => (await (await caches.open("kakudai-own-models-v1")).keys()).length);

test("one's own model runs, or is refused with the reason", async ({ user, page }) => {
  await user.open();
  await user.choose(await png("a.png"));
  const builtIn = await user.result();
  await user.unfold("Advanced");

  await load(user, "half.param", "7767517");
  await expect(page.getByText("a .param and its .bin together")).toBeVisible();
  await load(user, "mine.onnx", "not a model");
  await expect(page.getByRole("alert")).toContainText("mine.onnx");
  // The message makes the viewer smaller, and a change of view must not take it away.
  const message = (await page.getByRole("alert").elementHandle())!;
  await user.button("Zoom in").click();
  expect(await message.evaluate((element) => element.isConnected)).toBe(true);

  await load(user, "mine.onnx", lite);
  await expect(chosen(user)).toHaveText("mine.onnx");
  expect(maxDifference(await user.result(), builtIn)).toBeLessThanOrEqual(1);
  await expect(user.fact("Model")).toHaveText("mine.onnx");
});

test("a dropped model is kept with its traits between visits, until it is removed", async ({
  user,
  page,
}, info) => {
  const name = '<b>"私の" 100%.onnx';
  await user.open();
  await page.evaluate(
    ([name, bytes]) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
      document.body.dispatchEvent(
        Object.assign(new Event("drop", { bubbles: true, cancelable: true }), { dataTransfer }),
      );
    },
    [name, [...userNetwork({ foreign: true }).onnx]] as const,
  );
  await expect(chosen(user)).toHaveText(name);
  await user.choose(await png("a.png"));
  await user.unfold("Advanced");
  const asRgb = await user.result();
  await user.field("Its colour order").selectOption("bgr");
  const asBgr = await user.result();
  expect(maxDifference(asRgb, asBgr)).toBeGreaterThan(2);

  await page.reload();
  await expect(chosen(user)).toHaveText(name);
  await user.choose(await png("a.png"));
  expect(maxDifference(await user.result(), asBgr)).toBe(0);
  await expect(user.fact("Slower, because")).toContainText("Max");
  await user.unfold("Advanced");
  await user.button(`Remove ${name}`).scrollIntoViewIfNeeded();
  await page.screenshot({ path: info.outputPath("own-model.png") });

  await user.button(`Remove ${name}`).click();
  await expect.poll(() => keptCount(user)).toBe(0);
  await page.reload();
  // Before the page has started, its list lacks every model.
  await expect(page.locator(".threads")).not.toBeEmpty();
  await expect(user.field("Model")).not.toContainText(name);
});

test("where storage is full, a model still runs, and the page says that it is not kept", async ({
  user,
  page,
}) => {
  await page.addInitScript(() => {
    if (isSecureContext)
      Cache.prototype.put = () => Promise.reject(new DOMException("full", "QuotaExceededError"));
  });
  await user.open();
  await user.choose(await png("a.png"));
  await user.unfold("Advanced");
  await load(user, "mine.onnx", lite);
  await expect(page.getByText("could not keep this model")).toBeVisible();
  expect(await user.result()).toMatchObject({ width: 48 });
});

test("Photo takes realesr-general, and says that it invents detail", async ({ user, page }, info) => {
  const { skip } = testModel("realesrgan");
  test.skip(!!skip, `${skip}`);
  await user.open({ model: "cunet" });
  await user.choose(await png("a.png"));
  await expect(page.getByText("Stays faithful")).toBeVisible();
  await user.radio("Photo").check();
  await expect(user.field("Model")).toHaveValue("realesr-general");
  await expect(page.getByText("Invents detail")).toBeVisible();
  expect(await user.result()).toMatchObject({ width: 48, height: 32 });
  await expect(user.fact("Model")).toHaveText("realesr-general");
  await page.screenshot({ path: info.outputPath("photo.png") });
});

test("own models outlast their files, are removed one at a time, and follow an undo in another tab", async ({
  user,
  page,
}) => {
  const folder = folderWith({ "one.onnx": lite, "two.onnx": lite });
  await user.open();
  await user.unfold("Advanced");
  await user
    .field("Use your own network")
    .setInputFiles(["one.onnx", "two.onnx"].map((name) => join(folder, name)));
  await expect.poll(() => keptCount(user)).toBe(2);
  rmSync(folder, { recursive: true });
  await user.choose(await png("a.png"));
  expect(await user.result()).toMatchObject({ width: 48 });

  const other = await user.openTab();
  await expect(other.field("Model")).toContainText("one.onnx");
  await page.bringToFront();
  await user.button("Remove one.onnx").scrollIntoViewIfNeeded();
  await user.doubleClick(user.button("Remove one.onnx"));
  await expect(page.locator(".own-model")).toHaveText(["two.onnx"]);
  await expect(other.field("Model")).not.toContainText("one.onnx");
  await other.page.bringToFront();
  await other.button("Undo").click();
  await page.bringToFront();
  await user.field("Model").selectOption({ label: "one.onnx" });
  await expect(user.button("Undo")).toHaveCount(0);
  await user.upscale();
  await expect(user.fact("Model")).toHaveText("one.onnx");
});
