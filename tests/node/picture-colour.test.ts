// The colours that a viewer shows for a result are those that it shows for the source. libvips is the viewer.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import type { Tile } from "kakudai";
import sharp from "sharp";
import { meanDeltaE, PRESS_DELTA_E, shown } from "../support/colour.ts";
import { testData } from "../support/data.ts";
import { exiftool, ffmpeg } from "../support/outside-programs.ts";
import {
  bigEndian,
  chunksOf,
  concat,
  pngColours,
  profileChunk,
  rawPng,
  rawTiff,
  withChunks,
} from "../support/picture-files.ts";
import { assertNear, pictureJobs, unchanged } from "../support/picture-jobs.ts";
import {
  decode,
  draw,
  encodePng,
  maxDifference,
  type Pixels,
  pixelAt,
  toSharp,
} from "../support/pictures.ts";
import { readWithPillow } from "../support/pillow.ts";
import { seeded } from "../support/seeded.ts";
import { sharedUpscaler } from "../support/upscaler.ts";

const upscaler = await sharedUpscaler();
const run = pictureJobs(upscaler);
const faults = testData("faults");
const fault = (name: string) => readFileSync(`${faults.path}/${name}`);

/** 144 colours, so that GIF holds them all, in blocks that JPEG and AVIF keep flat. */
const swatches = draw(96, 96, (x, y) => [40 + 16 * (x >> 3), 40 + 16 * (y >> 3), 90]);
const png = await encodePng(swatches);
const FORMATS = ["png", "jpeg", "webp", "avif", "tiff", "gif"] as const;
const finest = (format: (typeof FORMATS)[number]) => ({ ...unchanged, format, quality: 100 });
const profileOf = async (name: string) =>
  (await sharp(await toSharp(swatches).withIccProfile(name).jpeg().toBuffer()).metadata()).icc!;
const rgbOf = ({
  data,
  width,
  height,
}: {
  data: Uint8Array | Uint8ClampedArray;
  width: number;
  height: number;
}) => draw(width, height, (x, y) => [...data.subarray(4 * (y * width + x), 4 * (y * width + x) + 3)]);

const encodeSrgb = (light: number) =>
  light <= 0.0031308 ? 12.92 * light : 1.055 * light ** (1 / 2.4) - 0.055;

function assertLooksLike(actual: Pixels, expected: Pixels, levels: number, name = "") {
  const difference = maxDifference(actual, expected);
  assert.ok(difference <= levels, `${name} is ${difference} levels off`);
}

function assertMeanDeltaE(actual: Pixels, expected: Pixels, limit: number, name = "") {
  const difference = meanDeltaE(actual, expected);
  assert.ok(difference < limit, `${name} has a mean ΔE of ${difference}`);
}

const random = seeded(23);
const inkRows = Array.from({ length: 32 }, () => Uint8Array.from({ length: 4 * 64 }, () => random(256)));
const CMYK_TAGS = { 258: [8, 8, 8, 8], 262: [5], 277: [4] };

for (const [format, options] of [
  ["jpeg", { quality: 98 }],
  ["tiff", { compression: "lzw" }],
] as const) {
  test(`a CMYK ${format} goes through its profile, which the result does not carry`, async () => {
    const file = await toSharp(swatches)
      .withIccProfile("cmyk")
      .toColourspace("cmyk")
      .toFormat(format, options)
      .toBuffer();
    const result = await run(file);
    assertLooksLike(await result.pixels(), await shown(file), 2);
    assert.deepEqual([result.codes, (await result.metadata()).icc], [[], undefined]);
  });
}

test("CMYK without a profile is close to libvips' press, and says that it was assumed", async (t) => {
  const file = rawTiff(64, inkRows, CMYK_TAGS);
  const result = await run(file);
  const difference = meanDeltaE(await result.pixels(), await shown(file));
  t.diagnostic(`mean ΔE ${difference.toFixed(2)}`);
  assert.ok(difference < PRESS_DELTA_E, `mean ΔE ${difference}`);
  assert.deepEqual(result.codes, ["cmyk"]);
  const paper = await run(rawTiff(1, [new Uint8Array(4)], CMYK_TAGS));
  assert.deepEqual(pixelAt(await paper.pixels(), 0, 0), [255, 255, 255]);
});

test("CMYK keeps its alpha, its 16 bits and its orientation", async () => {
  const pixels = [bigEndian(2, 65535, 0, 0, 0, 65535, 0, 0, 65535, 0, 32896)];
  const tags = { 258: Array(5).fill(16), 262: [5], 274: [6], 277: [5], 338: [2] };
  const result = await run(rawTiff(2, pixels, tags));
  const plain = await (await run(rawTiff(2, [concat([255, 0, 0, 0, 0, 0, 255, 0])], CMYK_TAGS))).pixels();
  assert.deepEqual([result.width, result.height, (await result.metadata()).depth], [1, 2, "ushort"]);
  assertNear((await result.pixels()).data, [...pixelAt(plain, 0, 0), 255, ...pixelAt(plain, 1, 0), 128], 1);
});

/** By CIE's formula and the D50 matrix of sRGB, from TIFF's three bytes. */
function srgbOfLab([lightness, a, b]: number[]): number[] {
  const signed = (byte: number) => (byte << 24) >> 24;
  const y = (lightness! / 2.55 + 16) / 116;
  const xyz = [0.9642 * (y + signed(a!) / 500) ** 3, y ** 3, 0.8249 * (y - signed(b!) / 200) ** 3];
  return [
    [3.1339, -1.6169, -0.4906],
    [-0.9788, 1.9161, 0.0335],
    [0.0719, -0.229, 1.4052],
  ].map((row) => {
    const light = row.reduce((sum, weight, index) => sum + weight * xyz[index]!, 0);
    return Math.round(255 * encodeSrgb(Math.min(Math.max(light, 0), 1)));
  });
}

test("Lab follows CIE's formula, at 8 and 16 bits", async () => {
  const signedByte = () => (256 - 20 + random(40)) % 256;
  const rows = Array.from({ length: 16 }, () =>
    Array.from({ length: 16 }, () => [80 + random(120), signedByte(), signedByte()]).flat(),
  );
  const fileOf = (bits: number, widen: (value: number, index: number) => number) =>
    rawTiff(
      16,
      rows.map((row) => bigEndian(bits / 8, ...row.map(widen))),
      { 258: [bits, bits, bits], 262: [8], 277: [3] },
    );
  const shallow = fileOf(8, (value) => value);
  const deep = fileOf(16, (value, index) => value * (index % 3 === 0 ? 257 : 256));
  const expected = draw(16, 16, (x, y) => srgbOfLab(rows[y]!.slice(3 * x, 3 * x + 3)));
  for (const file of [shallow, deep]) {
    const result = await run(file);
    assertLooksLike(await result.pixels(), expected, 1);
    assert.deepEqual(result.codes, []);
  }
});

test("Lab's greys are neutral", { skip: faults.skip }, async () => {
  const greys = await (await run(fault("lab-greys.tif"))).pixels();
  assertLooksLike(greys, await decode(fault("lab-greys.tif.expected.png")), 2);
  // sharp does not return from a Lab TIFF.
  const photo = fault("public/hopper.Lab.tif");
  assertMeanDeltaE(await (await run(photo)).pixels(), rgbOf(readWithPillow(photo)!.still), 0.5);
});

const p3 = withChunks(png, { iCCP: profileChunk(await profileOf("p3")) });
const eachSample = (curve: (value: number) => number): Pixels => ({
  ...swatches,
  data: swatches.data.map((sample) => Math.round(255 * curve(sample / 255))),
});
const P3_CHROMATICITIES = bigEndian(4, 31270, 32900, 68000, 32000, 26500, 69000, 15000, 6000);

for (const [name, chunks, expected] of [
  ["Display P3's codes", { cICP: concat([12, 13, 0, 1]) }, await shown(p3)],
  ["Display P3's chromaticities", { cHRM: P3_CHROMATICITIES }, await shown(p3)],
  ["a gamma of 1", { gAMA: bigEndian(4, 100_000) }, eachSample(encodeSrgb)],
  ["linear light's codes", { cICP: concat([1, 8, 0, 1]) }, eachSample(encodeSrgb)],
  ["video's range", { cICP: concat([1, 13, 0, 0]) }, eachSample((value) => (255 * value - 16) / 219)],
] as const) {
  test(`a PNG with ${name} looks the same in every other format`, async () => {
    for (const format of FORMATS.slice(1)) {
      const result = await run(withChunks(png, chunks), finest(format));
      // The lossy formats are a level or two off, which a steep curve doubles.
      assertLooksLike(await shown(result.file), expected, ["jpeg", "avif"].includes(format) ? 8 : 2, format);
      assertMeanDeltaE(await shown(result.file), expected, 1, format);
      assert.deepEqual(result.codes, format === "gif" ? ["colour-space-dropped"] : [], format);
    }
  });
}

test("a profile that is made is the same bytes each time", async (t) => {
  const file = withChunks(png, { cICP: concat([12, 13, 0, 1]) });
  const { icc } = await (await run(file, finest("jpeg"))).metadata();
  t.diagnostic(`${icc?.length} bytes`);
  assert.equal(icc?.readUInt16BE(24), 2020);
});

test("a HEIC with only colour codes gets a Display P3 profile", {
  skip: faults.skip || exiftool.skip,
}, async () => {
  for (const format of ["png", "jpeg", "webp", "tiff", "avif"] as const) {
    const { file } = await run(fault("p3-codes-only.heic"), finest(format));
    assert.equal(`${exiftool.run(["-s3", "-ProfileDescription", "-"], file)}`, "Display P3\n", format);
  }
});

test("GIF, bare pixels, frames and tiles are converted from a profile to sRGB", async () => {
  const expected = await shown(p3);
  assert.ok(maxDifference(expected, swatches) > 10, "the conversion matters");
  // One Blob, so that the worker has its decoded picture from the job before.
  const blob = new Blob([p3]);
  const tiles: Tile[] = [];
  for (const format of ["png", "gif", "png"] as const) {
    const result = await upscaler.upscale(blob, { ...finest(format), onTile: (tile) => tiles.push(tile) });
    assertLooksLike(await shown(new Uint8Array(await result.blob.arrayBuffer())), expected, 1, format);
  }
  assert.equal(tiles.length, 3);
  for (const { pixels, ...size } of tiles) assertLooksLike(rgbOf({ ...size, data: pixels }), expected, 1);
  assertLooksLike(rgbOf(await upscaler.readFrame(blob, 0)), expected, 1);

  const data = new Uint8Array(await toSharp(swatches).ensureAlpha().raw().toBuffer());
  const source = { data, width: 96, height: 96, colorSpace: "display-p3" };
  assertLooksLike(rgbOf(await upscaler.upscalePixels(source, unchanged)), expected, 1);
  await assert.rejects(upscaler.upscalePixels({ ...source, colorSpace: "rec2100-pq" }), {
    code: "bad-option",
  });
});

test("a profile of sRGB changes no sample of a GIF", async () => {
  const result = await run(withChunks(png, { iCCP: profileChunk(await profileOf("srgb")) }), finest("gif"));
  assert.deepEqual([maxDifference(await shown(result.file), swatches), result.codes], [0, []]);
});

test("a grey profile is applied for the formats that cannot hold one", async () => {
  const tag = (name: string, offset: number, length: number) => concat(name, bigEndian(4, offset, length));
  const d50 = bigEndian(4, 0xf6d6, 0x10000, 0xd32d);
  const header = concat(bigEndian(4, 188), "none\x02\x10\0\0mntrGRAYXYZ ", Array(12).fill(0), "acsp");
  const linear = concat(
    Buffer.concat([Buffer.concat([header], 68), d50], 128),
    concat(bigEndian(4, 2), tag("wtpt", 156, 20), tag("kTRC", 176, 12)),
    concat("XYZ \0\0\0\0", d50, "curv", Array(8).fill(0)),
  );
  const file = rawPng(4, 8, pngColours.grey, [concat([0, 55, 128, 255])], { iCCP: profileChunk(linear) });
  for (const format of ["webp", "gif"] as const) {
    const result = await run(file, finest(format));
    assertNear(
      (await shown(result.file)).data,
      [0, 128, 188, 255].flatMap((grey) => [grey, grey, grey]),
      1,
    );
    assert.deepEqual(result.codes, ["colour-space-dropped"]);
  }
});

test("lossy JPEG XL keeps the colours outside sRGB, and its profile", { skip: faults.skip }, async () => {
  const result = await run(fault("wide-gamut-lossy.jxl"));
  // The expected picture is the one before compression, so the middles of its two greens are compared.
  const [actual, expected] = [
    await result.pixels(),
    await decode(fault("wide-gamut-lossy.jxl.expected.png")),
  ];
  for (const x of [16, 48]) assertNear(pixelAt(actual, x, 16), pixelAt(expected, x, 16), 2);
  assert.ok((await result.metadata()).icc, "it has a profile");
});

/** One row of linear sRGB in units of 203 nits, as a 16-bit HDR PNG in BT.2020 that ffmpeg has encoded. */
function hdrPng(light: number[][], transfer: "smpte2084" | "arib-std-b67", chunks = {}) {
  const planes = Float32Array.from([1, 2, 0].flatMap((channel) => light.map((pixel) => pixel[channel]!)));
  const filter = `zscale=tin=linear:pin=bt709:min=gbr:rin=full:t=${transfer}:p=bt2020:m=gbr:r=full:npl=203:agamma=0`;
  const input = ["-f", "rawvideo", "-pix_fmt", "gbrpf32le", "-s", `${light.length}x1`, "-i", "-"];
  const output = ["-vf", `${filter},format=gbrp16le`, "-pix_fmt", "rgb48be", "-f", "rawvideo", "-"];
  const row = ffmpeg.run([...input, ...output], new Uint8Array(planes.buffer));
  const cICP = concat([9, transfer === "smpte2084" ? 16 : 18, 0, 1]);
  return rawPng(light.length, 16, pngColours.rgb, [row], { cICP, ...chunks });
}

for (const transfer of ["smpte2084", "arib-std-b67"] as const) {
  test(`${transfer} is tone-mapped where it cannot be held`, { skip: ffmpeg.skip }, async () => {
    const greys = [0, 0.01, 0.05, 0.18, 0.4, 1, 2, 4.92].map((grey) => [grey, grey, grey]);
    // ffmpeg applies HLG's gamma to each channel, and the standard to luminance. They agree on greys.
    const colours =
      transfer === "smpte2084"
        ? [
            [0.3, 0.1, 0.05],
            [0.02, 0.2, 0.35],
          ]
        : [];
    const file = hdrPng([...greys, ...colours], transfer);
    for (const format of ["webp", "tiff", "gif"] as const) {
      const result = await run(file, finest(format));
      const pixels = await shown(result.file);
      const expectKept = (light: number[], x: number) =>
        assertNear(
          pixelAt(pixels, x, 0),
          light.map((value) => 255 * encodeSrgb(value)),
          1.5,
        );
      greys.slice(0, 5).forEach(expectKept);
      for (const [index, colour] of colours.entries()) expectKept(colour, greys.length + index);
      const [white, highlight, peak] = [5, 6, 7].map((x) => pixelAt(pixels, x, 0)[1]!);
      assert.ok(white! > 220 && highlight! > white! + 10 && peak === 255, `${[white, highlight, peak]}`);
      assert.deepEqual([result.codes, (await result.metadata()).icc], [["tone-mapped"], undefined]);
    }
    const kept = await run(file);
    assert.deepEqual([chunksOf(kept.file).cICP, kept.codes], [chunksOf(file).cICP, []]);
  });
}

test("a PQ picture that says it is no brighter than white keeps its white", {
  skip: ffmpeg.skip,
}, async () => {
  const file = hdrPng(
    [
      [1, 1, 1],
      [0.7, 0.7, 0.7],
    ],
    "smpte2084",
    { cLLI: bigEndian(4, 2_030_000, 0) },
  );
  assertNear((await shown((await run(file, finest("webp"))).file)).data, [255, 255, 255, 218, 218, 218], 1);
});

test("a PQ HEIC is tone-mapped for JPEG and WebP", { skip: faults.skip }, async () => {
  const hdr = await run(fault("pq.heic"));
  assert.equal(chunksOf(hdr.file).cICP![1], 16);
  const expected = await (await run(hdr.file, finest("webp"))).pixels();
  assert.ok(meanDeltaE(expected, await hdr.pixels()) > 10, "the conversion matters");
  for (const format of ["jpeg", "webp"] as const) {
    const result = await run(fault("pq.heic"), finest(format));
    assertMeanDeltaE(await shown(result.file), expected, 1.5, format);
    assert.deepEqual(result.codes, ["tone-mapped"]);
  }
});

test("a camera's JPEG that names Adobe RGB only in its EXIF data gets that profile", {
  skip: exiftool.skip,
}, async () => {
  const plain = await toSharp(draw(16, 16, () => [60, 160, 80]))
    .jpeg({ quality: 100 })
    .toBuffer();
  const tagged = exiftool.run(["-ColorSpace#=65535", "-InteropIndex#=R03", "-"], plain);
  // Adobe RGB has sRGB's red and blue. With its wider green, this colour lies outside sRGB.
  for (const format of ["jpeg", "png", "gif"] as const)
    assertNear(pixelAt(await shown((await run(tagged, finest(format))).file), 8, 8), [0, 161, 72], 2);
});
