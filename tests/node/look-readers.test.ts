// onlyEnlarge and grey palettes, for pictures and books.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { outputSize } from "kakudai";
import sharp from "sharp";
import { apng } from "../support/animations.ts";
import { entriesOf, upscaleZip, zipOf } from "../support/archives.ts";
import { runCommand } from "../support/command.ts";
import { folderWith } from "../support/folders.ts";
import { assertWithin, upscalePixels } from "../support/model-jobs.ts";
import {
  crop,
  decode,
  draw,
  encodePng,
  type Pixels,
  pattern,
  pixelAt,
  toSharp,
} from "../support/pictures.ts";
import { bytesOf, sharedUpscaler } from "../support/upscaler.ts";

const upscaler = await sharedUpscaler({ gpu: false });
const jpeg = async (width: number, height: number) =>
  new Uint8Array(await toSharp(pattern(width, height)).jpeg({ quality: 60 }).toBuffer());
const forReader = { model: "lite", height: 60, onlyEnlarge: true } as const;
/** The bit depth and the colour type. */
const pngKind = (bytes: Uint8Array) => [bytes[24], bytes[25]];

test("a picture that is large enough is copied byte for byte, or only converted", async () => {
  const files = [
    await jpeg(50, 60),
    await jpeg(50, 80),
    await encodePng(pattern(50, 80)),
    apng([pattern(9, 70), pattern(9, 70)]),
  ];
  for (const file of files) {
    const info = await upscaler.inspect(file);
    const result = await upscaler.upscale(file, { ...forReader, format: "same", palette: "grey16" });
    assert.deepEqual(await bytesOf(result), new Uint8Array(file));
    assert.deepEqual(
      [result.passes, result.height, result.frames, result.blob.type],
      [0, info.height, info.frames, `image/${info.format}`],
    );
    assert.deepEqual(outputSize(info, forReader), { width: info.width, height: info.height });
  }
  const converted = await upscaler.upscale(files[1]!, { ...forReader, width: 20, fit: "cover" });
  assertWithin(1, await decode(converted.blob), await decode(files[1]!));
  const part = await upscaler.upscale(files[2]!, {
    ...forReader,
    region: { x: 1, y: 2, width: 5, height: 6 },
  });
  assertWithin(0, await decode(part.blob), crop(pattern(50, 80), 1, 2, 5, 6));
  const small = await upscaler.upscale(await jpeg(25, 30), { ...forReader, format: "same" });
  assert.deepEqual([small.width, small.height, small.passes], [50, 60, 1]);
});

test("grey removes a scan's tint, whatever its profile, and the next job has its colours again", async () => {
  const scan = toSharp(draw(20, 20, (x) => (x < 10 ? [250, 240, 210] : [60, 40, 20])));
  for (const file of [await scan.png().toBuffer(), await scan.withIccProfile("p3").png().toBuffer()].map(
    (bytes) => new Blob([bytes]),
  )) {
    const grey = await upscaler.upscale(file, { model: "nearest", palette: "grey" });
    assert.deepEqual(pngKind(await bytesOf(grey)), [8, 0]);
    const pixels = await decode(grey.blob);
    assert.ok(
      Math.abs(pixelAt(pixels, 0, 0)[0]! - 240) <= 1 && Math.abs(pixelAt(pixels, 39, 0)[0]! - 44) <= 1,
    );
    assert.deepEqual(pngKind(await bytesOf(await upscaler.upscale(file, { model: "nearest" }))), [8, 2]);
  }
});

/** The spread of the means of squares, which is what the eye takes for moiré. */
function unevenness(pixels: Pixels, side: number): number {
  const means = draw(Math.floor(pixels.width / side), Math.floor(pixels.height / side), (x, y) => {
    const { data } = crop(pixels, x * side, y * side, side, side);
    return [Math.round(data.reduce((sum, value) => sum + value, 0) / data.length)];
  });
  return Math.max(...means.data) - Math.min(...means.data);
}

test("grey16 is a 4-bit PNG that adds no moiré to a screentone, keeps tones, and has clean paper", async () => {
  const tone = draw(150, 150, (x, y) => [
    Math.round(140 + 100 * Math.sin(x * 1.31 + y * 0.2) * Math.sin(y * 1.31 - x * 0.2)),
  ]);
  const options = { model: "lite", scale: 1.5 } as const;
  const { pixels: smooth } = await upscalePixels(upscaler, tone, options);
  const { pixels, blob } = await upscalePixels(upscaler, tone, { ...options, palette: "grey16" });
  assert.deepEqual(pngKind(await bytesOf({ blob })), [4, 0]);
  const error = { ...pixels, data: pixels.data.map((value, at) => 128 + value - smooth.data[at]!) };
  assert.ok(unevenness(error, 16) <= 3, `${unevenness(error, 16)}`);

  const flat = async (level: number) =>
    (
      await upscalePixels(
        upscaler,
        draw(40, 40, () => [level]),
        { model: "nearest", palette: "grey16" },
      )
    ).pixels.data;
  assert.ok(Math.abs((await flat(110)).reduce((sum, value) => sum + value, 0) / 19_200 - 110) < 0.5);
  assert.deepEqual([new Set(await flat(250)), new Set(await flat(5))], [new Set([255]), new Set([0])]);
});

test("grey16's dither is the same in a region, and is left out of a JPEG", async () => {
  const options = { model: "nearest", palette: "grey16" } as const;
  const whole = (await upscalePixels(upscaler, pattern(41, 30), options)).pixels;
  const part = await upscalePixels(upscaler, pattern(41, 30), {
    ...options,
    region: { x: 7, y: 9, width: 11, height: 5 },
  });
  assertWithin(0, part.pixels, crop(whole, 14, 18, 22, 10));
  const lossy = await upscalePixels(
    upscaler,
    draw(16, 16, () => [110]),
    { ...options, format: "jpeg" },
  );
  assert.deepEqual(new Set(lossy.pixels.data), new Set([110]));
});

const pages: [string, Uint8Array][] = [
  ["10.jpg", await jpeg(20, 30)],
  ["2.jpg", await jpeg(20, 30)],
  ["11.jpg", await jpeg(80, 30)],
  ["12.jpg", await jpeg(40, 64)],
];

test("a book for an e-reader keeps its cover's colours, a spread's height and its large pages", async () => {
  const { zip, failures } = await upscaleZip(upscaler, zipOf(pages), {
    ...forReader,
    palette: ({ isCover }) => (isCover ? "auto" : "grey16"),
  });
  const entries = entriesOf(zip);
  assert.deepEqual([failures, entries.map(([name]) => name)], [[], ["10.png", "2.jpg", "11.png", "12.jpg"]]);
  const shapes = await Promise.all(
    entries.map(async ([, bytes]) => {
      const { width, height, channels } = await sharp(bytes).metadata();
      return [width, height, channels];
    }),
  );
  assert.deepEqual(shapes.slice(0, 3), [
    [40, 60, 1],
    [40, 60, 3],
    [160, 60, 1],
  ]);
  assert.deepEqual(new Uint8Array(entries[3]![1]), pages[3]![1]);
});

test("the command does so for a folder and a book", async () => {
  const cwd = folderWith({
    "in/large.jpg": pages[3]![1],
    "in/small.jpg": pages[0]![1],
    "a.cbz": zipOf(pages),
  });
  const flags = "-m lite --height 60 --only-enlarge";
  assert.equal((await runCommand(`-i in -o out -f same ${flags}`, { cwd })).status, 0);
  assert.deepEqual(new Uint8Array(readFileSync(join(cwd, "out/large.jpg"))), pages[3]![1]);
  assert.equal((await decode(join(cwd, "out/small.jpg"))).height, 60);
  assert.equal((await runCommand(`-i a.cbz -o b.cbz --palette grey16 ${flags}`, { cwd })).status, 0);
  assert.deepEqual(pngKind(entriesOf(readFileSync(join(cwd, "b.cbz")))[0]![1]), [4, 0]);
});
