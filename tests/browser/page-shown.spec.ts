// What the page shows and says is what is in the file.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../support/data.ts";
import { decode, draw, pattern, pixelAt, toSharp } from "../support/pictures.ts";
import { expect, png, test, type User, upload } from "./page-user.ts";

const bands = draw(
  90,
  30,
  (x) =>
    [
      [200, 0, 0],
      [0, 200, 0],
      [0, 0, 200],
    ][Math.floor(x / 30)]!,
);

/** Compares the right side with the download, and finds the bare stage around it. */
async function expectAfterToBeTheDownload(user: User) {
  const shown = user.page.getByAltText("The result");
  const file = await decode((await user.save()).bytes);
  await expect(user.page.locator("canvas")).toHaveCount(0);
  const box = (await shown.boundingBox())!;
  expect(box.width / box.height).toBeCloseTo(file.width / file.height, 2);
  await expect(shown).toBeInViewport({ ratio: 0.99 });
  const screen = await decode(await user.page.screenshot());
  const onScreen = (x: number, y: number) => [...pixelAt(screen, Math.floor(x), Math.floor(y))].slice(0, 3);
  for (const across of [0.05, 0.5, 0.95]) {
    for (const down of [0.05, 0.5, 0.95]) {
      const inFile = pixelAt(file, Math.floor(across * file.width), Math.floor(down * file.height));
      expect(onScreen(box.x + across * box.width, box.y + down * box.height)).toEqual(
        [...inFile].slice(0, 3),
      );
    }
  }
  const middle = box.y + box.height / 2;
  const bare = [244, 243, 249];
  expect([onScreen(box.x - 5, middle), onScreen(box.x + box.width + 5, middle)]).toEqual([bare, bare]);
}

for (const [name, pixelAspect] of [
  ["square", 1],
  ["tall", 0.5],
] as const) {
  test(`a crop or padding of ${name} pixels is shown as saved, and over its part of the original`, async ({
    user,
    page,
  }, info) => {
    await user.open({ kind: "pixels", width: 120, height: 120, fit: "cover", format: "webp", quality: 100 });
    await user.choose(
      upload(
        "a.tif",
        await toSharp(bands)
          .tiff({ compression: "lzw", xres: 8, yres: 8 * pixelAspect })
          .toBuffer(),
      ),
    );
    const boxOf = async (alt: string) => (await page.getByAltText(alt).boundingBox())!;
    const [preview, original] = [await boxOf("Preview"), await boxOf("The original")];
    const kept = 1 / 3 / pixelAspect;
    expect(preview.width / original.width).toBeCloseTo(kept, 2);
    const edge = (across: number) => user.colourAt(page.getByAltText("The original"), across, 0.5);
    expect([await edge(0.05), await edge(0.95)]).toEqual([
      [200, 0, 0],
      [244, 243, 249],
    ]);
    await page.screenshot({ path: info.outputPath("planned.png") });

    await page.getByRole("slider", { name: "Split" }).press("Home");
    await user.upscale();
    await expectAfterToBeTheDownload(user);
    const cropped = await boxOf("The result");
    for (const side of ["x", "width", "height"] as const) expect(cropped[side]).toBeCloseTo(preview[side], 0);
    expect(cropped.y).toBe((await boxOf("The original")).y);

    await user.field("Fit").selectOption("pad");
    await page.screenshot({ path: info.outputPath("planned-padding.png") });
    await user.upscale();
    await expectAfterToBeTheDownload(user);
    const [padded, whole] = [await boxOf("The result"), await boxOf("The original")];
    expect(padded.width).toBeCloseTo(whole.width, 0);
    expect(whole.height / padded.height).toBeCloseTo(kept, 2);
  });
}

test("results of an own model have labels of their own, and Download gives the one shown", async ({
  user,
  page,
}) => {
  const lite = readFileSync(join(root, "models/lite/scale2x.onnx"));
  await user.open();
  await user.choose(await png("a.png"));
  await user.unfold("Advanced");
  await user.field("Use your own network").setInputFiles(upload("mine.onnx", lite));
  const rgb = await user.result();
  await user.field("Its colour order").selectOption("bgr");
  const bgr = await user.result();
  expect(bgr).not.toEqual(rgb);
  const labels = user.field("Right side").locator("option");
  await expect(labels).toHaveText(["mine.onnx · 2× · PNG · RGB", "mine.onnx · 2× · PNG · BGR"]);
  const saved = async () => decode((await user.save()).bytes);
  await user.field("Its colour order").selectOption("rgb");
  await expect(user.status()).toContainText("Done");
  expect(await saved()).toEqual(rgb);

  await user.field("Its values").selectOption("1");
  await user.field("Left side").selectOption({ index: 1 });
  expect(await saved()).toEqual(rgb);
  await user.upscale();
  await expect(labels.last()).toHaveText(/RGB · Its values: 0–1$/);

  // Another file of the same name. An ONNX file may end in an empty doc_string.
  await user
    .field("Use your own network")
    .setInputFiles(upload("mine.onnx", Buffer.concat([lite, Buffer.of(0x32, 0)])));
  await user.upscale();
  await expect(labels).toHaveText([/Automatic · #1$/, /BGR/, /0–1$/, /Automatic · #2$/]);
  await expect(page.locator(".choice > span").last()).toContainText("#2");
});

test("notes take the room of one, and each can be read and dismissed", async ({ user, page }, info) => {
  await user.open({ kind: "pixels" });
  await user.choose(await png("a.png"), upload("b.png", "text"));
  const notes = page.locator(".messages .message:visible");
  await expect(notes).toContainText(["b.png failed"]);
  await user.unfold("Advanced");
  await user.field("Use your own network").setInputFiles(upload("lone.param", "7767517"));
  await expect(notes).toHaveText([/Choose a .pth/]);
  await page.screenshot({ path: info.outputPath("notes.png") });
  await user.button("+1").click();
  await expect(notes).toHaveText([/b.png failed/]);
  await user.button("Dismiss").click();
  await expect(notes).toHaveText([/Choose a .pth/]);
  await user.button("Dismiss").click();
  await expect(notes).toHaveCount(0);
});

test("while an AVIF is written, progress says so and promises no time", async ({ user, page }) => {
  await user.open({ kind: "pixels", format: "avif" });
  // It takes many seconds to write, and the test does not wait for the end.
  await user.choose(await png("a.png", pattern(1500, 1500)));
  await user.button("Upscale").click();
  await expect(page.locator(".status")).toHaveText("Writing");
  await user.button("Cancel").click();
  expect(await user.marks("result")).toBe(0);
});
