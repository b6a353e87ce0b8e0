import assert from "node:assert/strict";
import { test } from "node:test";
import { deflateSync } from "node:zlib";
import sharp from "sharp";
import { shown } from "../support/colour.ts";
import { bigEndian, concat, littleEndian, rawBmp, rawTiff, withChunks } from "../support/picture-files.ts";
import { assertNear, deepSamples, pictureJobs, unchanged } from "../support/picture-jobs.ts";
import {
  decode,
  draw,
  encodePng,
  maxDifference,
  pattern,
  pixelAt,
  psnr,
  toSharp,
} from "../support/pictures.ts";
import { sharedUpscaler } from "../support/upscaler.ts";

const upscaler = await sharedUpscaler();
const run = pictureJobs(upscaler);
const picture = pattern(45, 37);
const translucent = draw(45, 37, (x, y) => [...pixelAt(picture, x, y), x * 5]);
const smooth = draw(48, 40, (x, y) => [5 * x, 6 * y, 255 - 2 * x - 2 * y]);
const samplesOf = async (file: Uint8Array) => [...(await (await run(file)).pixels()).data];

test("the content decides the type, not the name", async () => {
  const png = await encodePng(picture);
  for (const name of ["a.jpg", "A.PNG", "a"]) {
    const file = new File([png], name, { type: "image/jpeg" });
    assert.equal((await upscaler.inspect(file)).format, "png");
    assert.deepEqual(await decode((await upscaler.upscale(file, unchanged)).blob), picture);
  }
});

const deep = () => toSharp(translucent).toColourspace("rgb16");
const greys = () => toSharp(draw(45, 37, (x, y) => [(x + y) % 3 === 0 ? 0 : 255]));
for (const [name, image, levels] of [
  ["baseline JPEG", toSharp(smooth).jpeg(), 4],
  ["progressive JPEG", toSharp(smooth).jpeg({ mozjpeg: true }), 4],
  ["grey JPEG", greys().jpeg(), 1],
  ["GIF", toSharp(picture).gif(), 0],
  ["lossy WebP with alpha", toSharp(translucent).webp(), 0],
  ["lossless WebP", toSharp(translucent).webp({ lossless: true }), 0],
  ["lossy AVIF with alpha", toSharp(translucent).avif({ effort: 0 }), 1],
  ["plain TIFF", toSharp(picture).tiff({ compression: "none" }), 0],
  ["LZW TIFF with alpha", toSharp(translucent).tiff({ compression: "lzw" }), 0],
  ["PackBits TIFF", toSharp(picture).tiff({ compression: "packbits" }), 0],
  [
    "tiled TIFF",
    toSharp(picture).tiff({ compression: "deflate", tile: true, tileWidth: 16, tileHeight: 16 }),
    0,
  ],
  ["JPEG TIFF", toSharp(smooth).tiff(), 12],
  [
    "1-bit white-is-zero TIFF",
    greys().tiff({ compression: "lzw", predictor: "none", bitdepth: 1, miniswhite: true }),
    0,
  ],
] as const) {
  test(`${name} decodes as libvips decodes it`, async () => {
    const file = await image.toBuffer();
    const difference = maxDifference(await (await run(file)).pixels(), await decode(file));
    assert.ok(difference <= levels, `${difference} levels off`);
  });
}

test("deep TIFF and AVIF become 16-bit PNG", async () => {
  const tiff = await deep().tiff({ compression: "lzw" }).toBuffer();
  assert.deepEqual(await deepSamples((await run(tiff)).file), await deepSamples(tiff));
  const avif = await deep().avif({ bitdepth: 10, lossless: true, effort: 0 }).toBuffer();
  const samples = await deepSamples((await run(avif)).file);
  assertNear(
    samples,
    [...translucent.data].map((sample) => sample * 257),
    257,
  );
});

test("big-endian 16-bit TIFF with a predictor and many strips", async () => {
  const strips = Array.from({ length: 5 }, (_, y) => deflateSync(bigEndian(2, 200 + y, 100, 65_535)));
  const file = rawTiff(3, strips, { 258: [16], 259: [8], 262: [1], 317: [2] });
  const reds = (await deepSamples((await run(file)).file)).filter((_, index) => index % 4 === 0);
  assert.deepEqual(
    [...reds],
    strips.flatMap((_, y) => [200 + y, 300 + y, 299 + y]),
  );
});

test("TIFF's palettes and kinds of extra channel", async () => {
  const palette = { 258: [1], 262: [3], 320: [0xff00, 0, 0, 0x8080, 0, 0xffff] };
  assert.deepEqual(await samplesOf(rawTiff(2, [concat([0x40])], palette)), [255, 0, 0, 0, 128, 255]);
  const four = (tags: object) =>
    rawTiff(1, [concat([51, 0, 17, 51])], { 258: [8, 8, 8, 8], 277: [4], ...tags });
  assert.deepEqual(await samplesOf(four({ 262: [2], 338: [0] })), [51, 0, 17]);
  assert.deepEqual(await samplesOf(four({ 262: [2], 338: [1] })), [255, 0, 85, 51]);
});

test("BMP in the forms that stb_image misreads", async () => {
  const header = (height: number, bits: number, compression: number, ...masks: number[]) =>
    concat(
      littleEndian(4, 1, height),
      littleEndian(2, 1, bits),
      littleEndian(4, compression, 0, 0, 0, 0, 0, ...masks),
    );
  const os2 = rawBmp(littleEndian(2, 2, 1, 1, 1), [1, 2, 3, 4, 5, 6], [0x40, 0, 0, 0]);
  assert.deepEqual(await samplesOf(os2), [3, 2, 1, 6, 5, 4]);
  const topDownAfterGap = rawBmp(header(-2, 24, 0), [0, 0], [1, 2, 3, 0, 4, 5, 6, 0]);
  assert.deepEqual(await samplesOf(topDownAfterGap), [3, 2, 1, 6, 5, 4]);
  const masked = rawBmp(header(1, 32, 3, 0xff000000, 0xff0000, 0xff00, 0xff), [], [40, 30, 20, 10]);
  assert.deepEqual(await samplesOf(masked), [10, 20, 30, 40]);
});

test("a BMP's fourth byte is alpha where it is declared and used, or looks like a mask", async () => {
  const row = (alphas: number[], ...masks: number[]) => {
    const header = concat(
      littleEndian(4, 4, 1),
      littleEndian(2, 1, 32),
      littleEndian(4, masks.length && 3, 0, 0, 0, 0, 0, ...masks),
    );
    return rawBmp(
      header,
      [],
      alphas.flatMap((alpha) => [1, 2, 3, alpha]),
    );
  };
  const masks = [0xff0000, 0xff00, 0xff, 0xff000000];
  const lengths = [
    row([0, 0, 0, 0]),
    row([9, 70, 140, 255]),
    row([0, 0, 0, 0], ...masks),
    row([0, 0, 255, 255]),
    row([9, 70, 140, 200], ...masks),
  ];
  const channels = await Promise.all(lengths.map(async (file) => (await samplesOf(file)).length / 4));
  assert.deepEqual(channels, [3, 3, 3, 4, 4]);
});

test("CMYK and YCCK JPEG are not inverted, and lose their profile", async () => {
  const cmyk = await toSharp(smooth)
    .withIccProfile("cmyk")
    .toColourspace("cmyk")
    .jpeg({ quality: 98 })
    .toBuffer();
  for (const transform of [0, 2]) {
    cmyk[cmyk.indexOf("Adobe\0") + 11] = transform;
    const expected = await shown(cmyk);
    const result = await run(cmyk);
    assert.ok(psnr(await result.pixels(), expected) > 40, `transform ${transform}`);
    assert.deepEqual([result.codes, (await result.metadata()).icc], [[], undefined]);
  }
  const unmarked = concat(cmyk).fill("x", cmyk.indexOf("Adobe\0"), cmyk.indexOf("Adobe\0") + 5);
  assert.ok(psnr(await (await run(unmarked)).pixels(), await shown(unmarked)) > 40);
});

test("of several frames or pages the first is used where it is asked for, with a notice", async () => {
  const frames = await Promise.all([200, 40].map((red) => encodePng(draw(8, 8, () => [red, 0, 100]))));
  const animation = () => sharp(frames, { join: { animated: true } });
  const files = [
    animation().gif(),
    animation().webp({ lossless: true }),
    animation().tiff({ compression: "lzw" }),
  ];
  const apng = withChunks(frames[0]!, { acTL: bigEndian(4, 2, 0) });
  for (const file of [apng, ...(await Promise.all(files.map((image) => image.toBuffer())))]) {
    const result = await run(file, { ...unchanged, frames: "first" });
    assert.deepEqual(result.codes, ["first-frame"]);
    assert.deepEqual(await result.pixels(), await decode(frames[0]!));
  }
});

test("a WebP's first frame is put in its place on the canvas", async () => {
  const still = await toSharp(draw(1, 1, () => [200, 0, 100]))
    .webp({ lossless: true })
    .toBuffer();
  const chunk = (name: string, data: Uint8Array) => concat(name, littleEndian(4, data.length), data);
  const canvas = chunk("VP8X", concat(littleEndian(4, 0x12), littleEndian(3, 2, 0)));
  const frame = chunk("ANMF", concat(littleEndian(3, 1, 0, 0, 0, 50), [0], still.subarray(12)));
  const file = chunk("RIFF", concat("WEBP", canvas, chunk("ANIM", Buffer.alloc(6)), frame));
  assert.deepEqual(await samplesOf(file), [0, 0, 0, 0, 0, 0, 0, 0, 200, 0, 100, 255]);
});

for (const format of ["jpeg", "webp", "avif"] as const) {
  test(`${format} output follows its quality`, async () => {
    const [low, high] = await Promise.all(
      [20, 95].map((quality) => run(smooth, { ...unchanged, format, quality })),
    );
    assert.equal(high!.blob.type, `image/${format}`);
    assert.equal((await high!.metadata()).hasAlpha, false);
    assert.ok(low!.file.length < high!.file.length);
    assert.ok(psnr(await high!.pixels(), smooth) > Math.max(38, psnr(await low!.pixels(), smooth)));
  });
}

test("WebP at 100 is lossless, and lossy WebP and AVIF keep alpha exactly", async () => {
  assert.deepEqual(
    await (await run(translucent, { ...unchanged, format: "webp", quality: 100 })).pixels(),
    translucent,
  );
  const alphaOf = (data: Uint8Array) => data.filter((_, index) => index % 4 === 3);
  for (const format of ["webp", "avif"] as const) {
    const { data } = await (await run(translucent, { ...unchanged, format })).pixels();
    assert.deepEqual(alphaOf(data), alphaOf(translucent.data));
  }
});

test("JPEG lays transparency on white, with a notice", async () => {
  const result = await run(
    draw(48, 16, (x) => [0, 0, 200, [0, 128, 255][x >> 4]!]),
    { ...unchanged, format: "jpeg" },
  );
  const pixels = await result.pixels();
  assert.deepEqual(result.codes, ["flattened"]);
  assertNear(
    [8, 24, 40].flatMap((x) => pixelAt(pixels, x, 8)),
    [255, 255, 255, 127, 127, 227, 0, 0, 200],
    2,
  );
});

test("noise auto follows how lossy the file is", async () => {
  const image = () => toSharp(picture);
  const cases = [
    [image().png(), -1],
    [image().gif(), -1],
    [image().webp({ lossless: true }), -1],
    [image().avif({ lossless: true, effort: 0 }), -1],
    [image().webp(), 1],
    [image().avif({ effort: 0 }), 1],
    [image().jpeg({ quality: 92 }), 0],
    [image().jpeg({ quality: 75 }), 1],
    [image().jpeg({ quality: 50 }), 2],
    [image().jpeg({ quality: 10 }), 3],
  ] as const;
  const levels = cases.map(async ([file]) => (await upscaler.inspect(await file.toBuffer())).noise);
  assert.deepEqual(
    await Promise.all(levels),
    cases.map(([, level]) => level),
  );
});
