import assert from "node:assert/strict";
import { test } from "node:test";
import { inflateSync } from "node:zlib";
import type { Tile } from "kakudai";
import sharp from "sharp";
import {
  bigEndian,
  chunksOf,
  concat,
  fakeProfile,
  profileChunk,
  withChunks,
} from "../support/picture-files.ts";
import { assertNear, pictureJobs, unchanged } from "../support/picture-jobs.ts";
import { decode, draw, encodePng, maxDifference, pattern, psnr, toSharp } from "../support/pictures.ts";
import { sharedUpscaler } from "../support/upscaler.ts";

const upscaler = await sharedUpscaler();
const run = pictureJobs(upscaler);
const picture = pattern(24, 16);
const png = await encodePng(picture);
const greyPng = await encodePng(draw(8, 8, (x) => [30 * x]));

const OUTPUTS = ["png", "jpeg", "webp", "avif"] as const;
const FINEST = {
  png: {},
  jpeg: { quality: 100, chromaSubsampling: "4:4:4" },
  webp: { lossless: true },
  avif: { lossless: true, effort: 0 },
  tiff: { compression: "lzw" },
} as const;

for (const format of [...OUTPUTS, "tiff"] as const) {
  test(`${format} is set upright once from all 8 orientations`, async () => {
    for (let orientation = 1; orientation <= 8; orientation++) {
      const file = await toSharp(picture)
        .withMetadata({ orientation })
        .toFormat(format, FINEST[format])
        .toBuffer();
      const expected = await decode(await sharp(file, { ignoreIcc: true }).autoOrient().png().toBuffer());
      assert.equal(expected.width, orientation > 4 ? 16 : 24);
      const tiles: Tile[] = [];
      const result = await run(file, { ...unchanged, onTile: (tile) => tiles.push(tile) });
      assert.ok(maxDifference(await result.pixels(), expected) <= 3, `orientation ${orientation}`);
      assert.equal((await result.metadata()).orientation, undefined);
      assert.equal((await upscaler.inspect(file)).width, expected.width);
      assertNear(tiles[0]!.pixels.subarray(0, 3), [...expected.data.subarray(0, 3)], 3);
    }
  });

  test(`the profile of a ${format} file reaches every format, and is not applied`, async () => {
    const file = await toSharp(picture).withIccProfile("p3").toFormat(format, FINEST[format]).toBuffer();
    const { icc } = await sharp(file).metadata();
    assert.ok(icc);
    for (const output of OUTPUTS) {
      const result = await run(file, { ...unchanged, format: output, quality: 100 });
      assert.deepEqual((await result.metadata()).icc, icc, output);
      assert.ok(psnr(await result.pixels(), await decode(file)) > 45, output);
      assert.deepEqual(result.codes, []);
    }
  });
}

test("a profile longer than a JPEG segment is split and joined", async () => {
  const profile = fakeProfile("RGB ", 150_001);
  const jpeg = await run(withChunks(png, { iCCP: profileChunk(profile) }), { ...unchanged, format: "jpeg" });
  assert.deepEqual((await jpeg.metadata()).icc, profile);
  assert.deepEqual(inflateSync(chunksOf((await run(jpeg.file)).file).iCCP!.subarray(5)), profile);
});

test("a profile always suits the channels of its file", async () => {
  const withRgbProfile = await run(
    await toSharp(draw(8, 8, () => [9, 9, 9]))
      .withIccProfile("p3")
      .png()
      .toBuffer(),
  );
  assert.equal((await withRgbProfile.metadata()).channels, 3);

  const profile = fakeProfile("GRAY", 400);
  const grey = withChunks(greyPng, { iCCP: profileChunk(profile) });
  const jpeg = await (await run(grey, { ...unchanged, format: "jpeg" })).metadata();
  assert.deepEqual([jpeg.channels, jpeg.icc], [1, profile]);
  const webp = await run(grey, { ...unchanged, format: "webp" });
  assert.equal((await webp.metadata()).icc, undefined);
});

const primaries = bigEndian(4, 31270, 32900, 68000, 32000, 26500, 69000, 15000, 6000);
for (const [name, chunks, isSrgb] of [
  ["no colour chunks", {}, true],
  ["gAMA 1.0", { gAMA: bigEndian(4, 100_000) }, false],
  ["gAMA 0.45455", { gAMA: bigEndian(4, 45_455) }, true],
  ["sRGB", { sRGB: concat([0]) }, true],
  ["wide cHRM", { cHRM: primaries }, false],
  ["cICP", { cICP: concat([12, 13, 0, 1]) }, false],
] as const) {
  test(`a PNG with ${name} keeps just that, and a JPEG of it gets a profile unless it is sRGB`, async () => {
    const file = withChunks(png, chunks);
    const result = await run(file);
    const { IHDR, IDAT, IEND, ...others } = chunksOf(result.file);
    assert.deepEqual(others, chunks);
    assert.deepEqual(await result.pixels(), picture);
    const jpeg = await run(file, { ...unchanged, format: "jpeg" });
    assert.deepEqual([(await jpeg.metadata()).icc === undefined, jpeg.codes], [isSrgb, []]);
  });
}

test("colour codes pass from PNG to AVIF and back", async () => {
  const cICP = concat([9, 16, 0, 1]);
  const avif = await run(withChunks(png, { cICP }), { ...unchanged, format: "avif" });
  assert.deepEqual(avif.codes, []);
  assert.deepEqual(chunksOf((await run(avif.file)).file).cICP, cICP);
});

test("the result prints at the size of its source", async () => {
  for (const format of ["png", "jpeg", "tiff", "webp"] as const) {
    const file = await toSharp(picture).withMetadata({ density: 300 }).toFormat(format).toBuffer();
    for (const output of ["png", "jpeg"] as const) {
      const result = await run(file, { model: "nearest", scale: 1.5, format: output });
      assert.equal((await result.metadata()).density, 450, `${format} to ${output}`);
    }
  }
});

test("the shape of a pixel is kept and not scaled", async () => {
  const pHYs = concat(bigEndian(4, 1, 4), [0]);
  assert.deepEqual(chunksOf((await run(withChunks(png, { pHYs }), { model: "nearest" })).file).pHYs, pHYs);
});

test("GPS and other EXIF data are dropped", async () => {
  const exif = {
    IFD0: { Artist: "a private name" },
    IFD3: { GPSLatitudeRef: "N", GPSLatitude: "51/1 30/1 0/1" },
  };
  const file = await toSharp(picture).withExif(exif).jpeg().toBuffer();
  assert.ok(file.includes("a private name"));
  for (const format of OUTPUTS) {
    const result = await run(file, { ...unchanged, format });
    assert.equal((await result.metadata()).exif, undefined);
    assert.ok(!concat(result.file).includes("a private name"));
  }
});

test("broken EXIF data does not stop a whole picture", async () => {
  const result = await run(withChunks(png, { eXIf: concat("MM\0*\x7f\0\0\0") }));
  assert.deepEqual(await result.pixels(), picture);
});
