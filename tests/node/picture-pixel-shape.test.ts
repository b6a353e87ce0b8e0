// Sources whose pixels are not square, such as faxes.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { outputSize, type UpscaleOptions } from "kakudai";
import sharp from "sharp";
import { apng, withSprite } from "../support/animations.ts";
import { testData } from "../support/data.ts";
import { tagsOf, withTags } from "../support/exiftool.ts";
import { exiftool } from "../support/outside-programs.ts";
import { bigEndian, concat, pngFrom, withChunks } from "../support/picture-files.ts";
import { pictureJobs, unchanged } from "../support/picture-jobs.ts";
import { crop, decode, draw, encodePng, maxDifference, pattern, toSharp } from "../support/pictures.ts";
import { sharedUpscaler } from "../support/upscaler.ts";

const run = pictureJobs(await sharedUpscaler());

/** A disc, where a pixel is twice as high as it is wide. */
const disc = draw(40, 20, (x, y) => [Math.hypot(x - 19.5, 2 * (y - 9.5)) < 16 ? 0 : 255]);
const png = await encodePng(disc);
const withResolution = (x: number, y: number, unit = 1) =>
  withChunks(png, { pHYs: concat(bigEndian(4, x, y), [unit]) });
const tall = withResolution(8000, 4000);

/** The width over the height of what stands out from the background. */
async function aspectOfShape(file: Uint8Array): Promise<number> {
  const { info } = await sharp(file).trim({ threshold: 128 }).toBuffer({ resolveWithObject: true });
  return info.width / info.height;
}

const squaring: UpscaleOptions[] = [
  { format: "webp" },
  { format: "gif" },
  { format: "avif" },
  { format: "png", dpi: 300 },
  { format: "jpeg", dpi: 300 },
  { format: "tiff", dpi: 300 },
];

const fax = testData("faults/fax-204x98.tif");
for (const options of squaring) {
  test(`a fax's ring stays round with ${JSON.stringify(options)}`, fax, async () => {
    const { file, width, height } = await run(readFileSync(fax.path), { model: "nearest", ...options });
    assert.deepEqual([width, height], [192, 100]);
    const aspect = await aspectOfShape(file);
    assert.ok(Math.abs(aspect - 1) < 0.06, `${aspect}`);
  });
}

test("a result that can state both resolutions keeps them and its pixels", exiftool, async () => {
  for (const [format, x, y] of [
    ["png", "PNG-pHYs:PixelsPerUnitX", "PNG-pHYs:PixelsPerUnitY"],
    ["jpeg", "JFIF:XResolution", "JFIF:YResolution"],
    ["tiff", "IFD0:XResolution", "IFD0:YResolution"],
  ] as const) {
    for (const source of [tall, withResolution(200_000, 100_000, 0)]) {
      const { file, width, height } = await run(source, { model: "nearest", format });
      const tags = tagsOf(file);
      assert.deepEqual([width, height, (Number(tags[x]) / Number(tags[y])).toFixed(2)], [80, 40, "2.00"]);
    }
  }
});

test("a JPEG's aspect counts, and turns with the picture", exiftool, async () => {
  const jpeg = await toSharp(disc).jpeg().toBuffer();
  for (const orientation of [1, 6]) {
    const file = withTags(jpeg, {
      "JFIF:ResolutionUnit": "None",
      "JFIF:XResolution": 2,
      "JFIF:YResolution": 1,
      "Orientation#": orientation,
    });
    const result = await run(file, { ...unchanged, format: "webp" });
    assert.deepEqual([result.width, result.height, await aspectOfShape(result.file)], [40, 40, 1]);
  }
});

test("resolutions that differ by rounding, or absurdly, change no size", async () => {
  for (const [x, y] of [
    [2835, 2834],
    [2795, 2835],
    [3700, 3800],
    [2835, 1],
  ] as const) {
    const { width, height } = await run(withResolution(x, y), { model: "nearest", scale: 8, dpi: 300 });
    assert.deepEqual([width, height], [320, 160]);
  }
});

test("sizes refer to the picture with square pixels, and a region to the source's", async () => {
  for (const [options, width, height] of [
    [{ width: 60 }, 60, 60],
    [{ height: 60 }, 60, 60],
    [{ width: 90, height: 50 }, 50, 50],
    [{ width: 90, height: 80, fit: "cover" }, 90, 80],
    [{ width: 90, height: 50, fit: "pad" }, 90, 50],
    [{ scale: 32, region: { x: 1, y: 1, width: 2, height: 2 } }, 64, 128],
  ] as const) {
    const result = await run(tall, { model: "nearest", dpi: 300, ...options });
    assert.deepEqual([result.width, result.height], [width, height]);
    assert.deepEqual(outputSize({ ...disc, pixelAspect: 0.5 }, { dpi: 300, ...options }), { width, height });
  }
  const whole = await run(tall, { model: "lite", dpi: 300 });
  const part = await run(tall, { model: "lite", dpi: 300, region: { x: 2, y: 3, width: 9, height: 7 } });
  assert.deepEqual(await part.pixels(), crop(await whole.pixels(), 4, 12, 18, 28));
  assert.equal(whole.passes, 1);
});

test("the limits count the stretched size", async () => {
  const file = withChunks(await encodePng(pattern(1, 9000)), { pHYs: concat(bigEndian(4, 2, 1), [0]) });
  await assert.rejects(run(file, { ...unchanged, format: "webp" }), {
    code: "too-large",
    message: /1×18000/,
  });
});

test("each page of a document is stretched by its own resolution", exiftool, async () => {
  const pages = await sharp([png, png], { join: { animated: true } })
    .tiff({ xres: 8, yres: 8 })
    .toBuffer();
  const file = withTags(pages, { "IFD1:XResolution": 200, "IFD1:YResolution": 100 });
  const result = await run(file, { ...unchanged, frames: "all", dpi: 300 });
  const tags = tagsOf(result.file);
  assert.deepEqual([tags["IFD0:ImageHeight"], tags["IFD1:ImageHeight"]], [20, 40]);
});

test("a stretched animation's later frames are as if each were made alone", async () => {
  const frames = [10, 14].map((at) => withSprite(pattern(32, 32), at, at, 6));
  const narrow = (file: Uint8Array) =>
    concat(
      file.subarray(0, 33),
      pngFrom({ pHYs: concat(bigEndian(4, 6, 1), [0]) }).subarray(8),
      file.subarray(33),
    );
  const options = { model: "lite", scale: 1, format: "webp", quality: 100, frames: "all" } as const;
  const animation = await run(narrow(apng(frames)), options);
  const alone = await run(narrow(apng(frames.slice(1))), options);
  const second = await sharp(animation.file, { page: 1 }).removeAlpha().png().toBuffer();
  assert.deepEqual([alone.height, maxDifference(await decode(second), await alone.pixels())], [192, 0]);
});
