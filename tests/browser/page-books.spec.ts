// A book or an animation keeps its format, and a book its finished pages.
import sharp from "sharp";
import { entriesOf, zipOf } from "../support/archives.ts";
import { encodePng, pattern, toSharp } from "../support/pictures.ts";
import { expect, SLOW, smallPng, test, type User, upload } from "./page-user.ts";

const jpeg = (width: number, height: number) => toSharp(pattern(width, height)).jpeg().toBuffer();
const savedAs = async (user: User, name: string) => user.save(user.link(`Save ${name}`));

test("a book and an animation keep their formats until one is chosen", async ({ user, page }, info) => {
  const frames = await Promise.all(
    [pattern(8, 8), { ...pattern(8, 8), data: new Uint8Array(192) }].map(encodePng),
  );
  // As earlier releases stored it after any change.
  await user.open({ format: "png" });
  await user.choose(
    upload(
      "book.cbz",
      zipOf([
        ["1.jpg", await jpeg(30, 40)],
        ["2.jpg", "broken"],
        ["3.jpg", await jpeg(30, 40)],
      ]),
    ),
    upload(
      "move.gif",
      await sharp(frames, { join: { animated: true } })
        .gif()
        .toBuffer(),
    ),
    upload("still.jpg", await jpeg(8, 8)),
  );
  await expect(user.states()).toHaveText(["3 pages · 30 × 40", "8 × 8", "8 × 8"]);
  await expect(user.field("Format").locator("option:checked")).toHaveText("Automatic (As the original)");
  await user.upscale();
  await expect(page.locator(".queue .state.failed")).toHaveText([/^1 page failed · Done · 3 pages/]);
  await page.screenshot({ path: info.outputPath("formats.png") });
  const outputs = async () => {
    const pages = entriesOf((await savedAs(user, "book.cbz")).bytes);
    const names = [(await savedAs(user, "move.gif")).name, (await savedAs(user, "still.jpg")).name];
    return [pages[0]![0], (await sharp(pages[0]![1]).metadata()).format, ...names];
  };
  expect(await outputs()).toEqual(["1.jpg", "jpeg", "move-upscaled.gif", "still-upscaled.png"]);

  await user.field("Format").selectOption("png");
  await page.reload();
  await expect(user.states()).toHaveText([/Earlier result/, /^Earlier result/, /^Done/]);
  await user.upscale();
  expect(await outputs()).toEqual(["1.png", "png", "move-upscaled.png", "still-upscaled.png"]);
  await expect(user.button("Save all 3 as ZIP")).toBeVisible();
});

test("a book's finished pages outlast a cancel and a reload", async ({ user, page }, info) => {
  const { buffer } = await smallPng("");
  const slowPage = await encodePng(pattern(130, 100));
  await user.open(SLOW);
  await user.choose(
    upload(
      "book.cbz",
      zipOf([
        ["1.png", buffer],
        ["2.png", buffer],
        ["3.png", slowPage],
      ]),
    ),
  );
  await user.button("Upscale").click();
  await expect(user.states()).toHaveText(["Working · 2 of 3 pages done"]);
  await user.button("Cancel").click();
  await expect.poll(() => user.storedCount()).toBe(3);

  await page.addInitScript(() => {
    const post = Worker.prototype.postMessage;
    Worker.prototype.postMessage = function (this: Worker, message, options) {
      if (
        message.method === "upscale" &&
        message.argument.models[0] === "lite" &&
        !message.argument.settings.region
      )
        performance.mark("kakudai:page");
      post.call(this, message, options as never);
    };
  });
  await page.reload();
  await expect(user.states()).toHaveText([/^2 of 3 pages done/]);
  await page.screenshot({ path: info.outputPath("unfinished.png") });
  await user.upscale();
  const pages = entriesOf((await user.save()).bytes);
  const widths = await Promise.all(pages.map(async ([, file]) => (await sharp(file).metadata()).width));
  expect([widths, await user.marks("page")]).toEqual([[24, 24, 520], 1]);
  // The book, its result, and that it is saved.
  await expect.poll(() => user.storedCount()).toBe(3);
});
