// Animations, documents and comic books on the page.
import { readFileSync } from "node:fs";
import sharp from "sharp";
import { apng } from "../support/animations.ts";
import { entriesOf, zipOf } from "../support/archives.ts";
import { testData } from "../support/data.ts";
import { draw, encodePng, pattern } from "../support/pictures.ts";
import { expect, test, type User, upload } from "./page-user.ts";

const REDS = [20, 120, 220];
const frames = REDS.map((red) => draw(40, 30, () => [red, 60, 90]));

async function pauseAt(user: User, place: string) {
  await user.button("Pause").click();
  const counter = user.page.locator(".player .zoom");
  while ((await counter.textContent()) !== place) {
    const before = await counter.textContent();
    await user.button("Next frame").click();
    await expect(counter).not.toHaveText(before!);
  }
}

test("an animation is enlarged whole, plays in step on both sides, and can be paused and stepped", async ({
  user,
  page,
}, info) => {
  await user.open({ kind: "pixels", format: "gif" });
  await user.choose(upload("a.png", apng(frames, [60, 60, 60])));
  await user.upscale();
  const reds = () =>
    page
      .locator(".layer > canvas")
      .evaluateAll((canvases: HTMLCanvasElement[]) =>
        canvases.map((canvas) => canvas.getContext("2d")!.getImageData(0, 0, 1, 1).data[0]),
      );
  const seen = new Set<string>();
  await expect
    .poll(async () => seen.add(`${await reds()}`).has("20,20") && seen.has("220,220"), { intervals: [17] })
    .toBe(true);
  expect([...seen].filter((pair) => !/^(|(\d+),\2)$/.test(pair))).toEqual([]);

  await pauseAt(user, "2/3");
  await user.button("Next frame").click();
  await expect.poll(reds).toEqual([220, 220]);
  await page.screenshot({ path: info.outputPath("animation.png") });
  const { name, bytes } = await user.save();
  expect([name, await sharp(bytes).metadata()]).toMatchObject([
    "a-upscaled.gif",
    { width: 80, pages: 3, delay: [60, 60, 60] },
  ]);
});

test("an animation plays on beside a still result, which shows only itself", async ({ user, page }) => {
  await user.open({ kind: "pixels", frames: "first" });
  await user.choose(upload("a.png", apng(frames, [60, 60, 60])));
  await user.upscale();
  const expectReds = async (still: number, moving: number) => {
    for (const place of ["3/3", "2/3"])
      await expect.poll(() => page.locator(".player .zoom").textContent(), { intervals: [17] }).toBe(place);
    await pauseAt(user, "3/3");
    const redAt = async (across: number) =>
      (await user.colourAt(page.getByRole("application"), across, 0.5))[0];
    expect([await redAt(still), await redAt(moving)]).toEqual([20, 220]);
  };
  await expectReds(0.6, 0.4);

  await user.unfold("Advanced");
  await user.field("Animations").selectOption("all");
  await user.upscale();
  await user.field("Left side").selectOption({ index: 1 });
  await expectReds(0.4, 0.6);
});

test("a document stays a TIFF with its pages", async ({ user, page }) => {
  await user.open();
  const pages = sharp(await Promise.all(frames.map(encodePng)), { join: { animated: true } });
  await user.choose(upload("scan.tif", await pages.tiff().toBuffer()));
  await user.upscale();
  await expect(page.getByAltText("The result")).toBeVisible();
  const { name, bytes } = await user.save();
  expect([name, await sharp(bytes).metadata()]).toMatchObject(["scan-upscaled.tif", { width: 80, pages: 3 }]);
});

test("a comic book comes out as one, and a page that failed is named", async ({ user, page }, info) => {
  const good = await encodePng(pattern(60, 90));
  await user.open();
  await user.choose(
    upload(
      "book.cbz",
      zipOf([
        ["1.png", good],
        ["\x95\x5c.png", "broken"],
        ["3.png", good],
        ["ComicInfo.xml", "<a/>"],
      ]),
    ),
  );
  await expect(page.getByAltText("Preview")).toBeVisible();
  await user.upscale();
  await expect(page.getByText("kept as they were: 表.png").first()).toBeVisible();
  await expect(page.getByAltText("The result")).toBeVisible();
  await page.screenshot({ path: info.outputPath("book.png") });
  const { name, bytes } = await user.save();
  const entries = entriesOf(bytes);
  expect([name, ...entries.map(([entry]) => entry)]).toEqual([
    "book-upscaled.cbz",
    "1.png",
    "\x95\x5c.png",
    "3.png",
    "ComicInfo.xml",
  ]);
  expect(await sharp(entries[2]![1]).metadata()).toMatchObject({ width: 120 });
});

test("HEIC and JPEG XL are shown and enlarged", async ({ user, page }) => {
  const { path, skip } = testData("samples");
  test.skip(!!skip, `${skip}`);
  await user.open({ kind: "pixels" });
  for (const [file, width] of [
    ["heic/RGBA_10__29x100.heif", 58],
    ["jxl/grayscale.jxl", 400],
  ] as const) {
    await user.choose(upload(file.replace("/", "-"), readFileSync(`${path}/${file}`)));
    await expect(page.getByAltText("The original")).toBeVisible();
    expect(await user.result()).toMatchObject({ width });
  }
});
