import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import sharp from "sharp";
import { testData } from "../support/data.ts";
import {
  bigEndian,
  chunksOf,
  concat,
  littleEndian,
  pngColours,
  pngFrom,
  rawBmp,
  rawPng,
  rawTiff,
} from "../support/picture-files.ts";
import { pictureJobs, unchanged } from "../support/picture-jobs.ts";
import { decode, draw, encodePng, maxDifference, pattern, toSharp } from "../support/pictures.ts";
import { sharedUpscaler } from "../support/upscaler.ts";

const upscaler = await sharedUpscaler();
const run = pictureJobs(upscaler);
const picture = pattern(64, 48);
const png = await encodePng(picture);

const refuses = (bytes: Uint8Array, code: string, message = /./) =>
  assert.rejects(
    upscaler.upscale(new File([concat(bytes)], "it.png"), unchanged),
    (error: Error & { code: string }) => {
      assert.equal(error.code, code, error.message);
      assert.match(error.message, /^it\.png: /);
      assert.match(error.message, message);
      return true;
    },
  );

const bmpHeader = (compression: number) =>
  concat(littleEndian(4, 8, 8), littleEndian(2, 1, 24), littleEndian(4, compression, 0, 0, 0, 0, 0));

for (const format of ["png", "jpeg", "gif", "webp", "avif", "tiff", "bmp"] as const) {
  test(`a ${format} file that is cut short is refused, and the whole one then works`, async () => {
    const file =
      format === "bmp"
        ? rawBmp(bmpHeader(0), [], Array(192).fill(7))
        : await toSharp(picture).toFormat(format).toBuffer();
    for (const share of [0.2, 0.5, 0.9, 0.98]) {
      await refuses(file.subarray(0, Math.floor(file.length * share)), "bad-picture");
    }
    assert.equal((await run(file)).width, format === "bmp" ? 8 : 64);
  });
}

for (const progressive of [false, true]) {
  test(`a ${progressive ? "progressive" : "baseline"} JPEG that is cut and closed again is refused`, async () => {
    const file = await toSharp(picture).jpeg({ progressive }).toBuffer();
    for (let length = file.indexOf("\xff\xda", 0, "latin1"); length < file.length - 8; length += 7) {
      await refuses(concat(file.subarray(0, length), "\xff\xd9"), "bad-picture");
    }
  });
}

test("a JPEG that lacks restart intervals is refused", async () => {
  // One flat block is one interval, so a taller picture repeats it between restart markers.
  const block = await toSharp(pattern(8, 8)).toColourspace("b-w").jpeg().toBuffer();
  const scan = block.indexOf("\xff\xda", 0, "latin1");
  bigEndian(2, 24).copy(block, block.indexOf("\xff\xc0", 0, "latin1") + 5);
  const coded = block.subarray(scan + 10, -2);
  const start = concat(
    block.subarray(0, scan),
    "\xff\xdd\0\x04\0\x01",
    block.subarray(scan, -2),
    "\xff\xd0",
    coded,
  );
  assert.equal((await run(concat(start, "\xff\xd1", coded, "\xff\xd9"))).height, 24);
  assert.equal((await run(concat(start, "\xff\xd1", coded, "\xff\xd2\xff\xd9"))).height, 24);
  for (const end of ["\xff\xd9", "\xff\xd1\xff\xd9"])
    await refuses(concat(start, end), "bad-picture", /cut short/);
});

for (const progressive of [false, true]) {
  const kind = progressive ? "progressive" : "baseline";

  test(`stray bytes before any segment of a ${kind} JPEG change nothing`, async () => {
    const file = await toSharp(picture).jpeg({ progressive }).toBuffer();
    const expected = (await run(file)).file;
    const markers = [...file.toString("latin1").matchAll(/\xff[\xc0\xc2\xc4\xd9\xda]/g)];
    assert.ok(markers.length >= 4);
    for (const { index } of markers) {
      const strayed = concat(file.subarray(0, index), "\0\0\0\0\0\0\0\0\0\0\0\0", file.subarray(index));
      assert.deepEqual((await run(strayed)).file, expected, `at byte ${index}`);
    }
  });

  test(`a ${kind} JPEG whose decoding stops midway is refused`, async () => {
    const file = await toSharp(picture).jpeg({ progressive }).toBuffer();
    const lastScan = file.lastIndexOf("\xff\xda", undefined, "latin1");
    for (const [at, obstacle] of [
      [lastScan, "\xff\xf0\0\x02"],
      [lastScan + 30, "\xff\x05"],
      [lastScan + 30, "\xff\xd3"],
    ] as const) {
      await refuses(concat(file.subarray(0, at), obstacle, file.subarray(at)), "bad-picture");
    }
  });
}

const strayed = testData("samples/reported/stray-bytes-before-scan.jpg");
test("a reported JPEG with stray bytes gives its picture, not the one before", strayed, async () => {
  const expected = await decode(await sharp(`${strayed.path}.expected.png`).removeAlpha().toBuffer());
  await run(await toSharp(pattern(expected.width, expected.height)).negate().jpeg().toBuffer());
  assert.ok(maxDifference(await (await run(readFileSync(strayed.path))).pixels(), expected) <= 4);
});

test("a PNG's indices past its palette never show the palette before", async () => {
  const indexed = (entries: number) =>
    rawPng(4, 8, pngColours.palette, [concat([0, 9, 99, 255])], {
      PLTE: concat(Array(3 * entries).fill(200)),
    });
  await run(indexed(256));
  const expected = draw(4, 1, (x) => Array(3).fill(x === 0 ? 200 : 0));
  assert.deepEqual(await (await run(indexed(1))).pixels(), expected);
});

test("bytes after a picture's end are ignored", async () => {
  for (const format of ["png", "jpeg", "gif", "webp"] as const) {
    const file = await toSharp(picture).toFormat(format).toBuffer();
    assert.deepEqual(
      (await run(concat(file, "\xff\xd8 a motion photo's video"))).file,
      (await run(file)).file,
    );
  }
});

test("a PNG that fails either checksum is refused", async () => {
  const flipped = png.slice();
  flipped[png.length - 40]! ^= 1;
  await refuses(flipped, "bad-picture", /checksum/);
  const chunks = chunksOf(png);
  chunks.IDAT![chunks.IDAT!.length - 1]! ^= 1;
  await refuses(pngFrom(chunks), "bad-picture", /checksum/);
});

test("a codec that fails leaves the next job whole", async () => {
  for (const [format, start] of [
    ["webp", "VP8 "],
    ["avif", "mdat"],
  ] as const) {
    const file = await toSharp(picture).toFormat(format).toBuffer();
    await refuses(concat(file).fill(0xff, file.indexOf(start) + 18), "bad-picture");
    assert.equal((await run(file)).width, 64);
  }
  await refuses(rawTiff(9, [concat("not deflate")], { 258: [8], 259: [8], 262: [1] }), "bad-picture");
});

test("a known kind that is not supported is named", async () => {
  for (const [name, file] of Object.entries({
    MP4: concat(bigEndian(4, 20), "ftypisom\0\0\0\0mp41"),
    DDS: concat("DDS |"),
    PCX: concat("\x0a\x05\x01\x08"),
    ICO: concat("\0\0\x01\0\x01\0"),
    SVG: concat('<?xml version="1.0"?>\n<svg/>'),
    PDF: concat("%PDF-1.7"),
    "BMP with this kind of compression": rawBmp(bmpHeader(4), [], []),
    "TIFF with compression ZSTD": rawTiff(8, [concat([0])], { 258: [8], 259: [50000], 262: [0] }),
    "not a PNG, JPEG": concat("Dear diary"),
  })) {
    await refuses(file, "unsupported-format", new RegExp(name));
  }
  await refuses(concat(), "bad-picture", /empty/);
});

test("a header that claims 30000×30000 is refused, and the next job works", async () => {
  const jpeg = await toSharp(picture).jpeg().toBuffer();
  bigEndian(2, 30_000, 30_000).copy(jpeg, jpeg.indexOf("\xff\xc0", 0, "latin1") + 5);
  const avif = await toSharp(picture).avif({ effort: 0 }).toBuffer();
  bigEndian(4, 30_000, 30_000).copy(avif, avif.indexOf("ispe") + 8);
  for (const file of [
    pngFrom({ IHDR: concat(bigEndian(4, 30_000, 30_000), [8, 2, 0, 0, 0]) }),
    jpeg,
    avif,
    concat("GIF89a", littleEndian(2, 30_000, 30_000)),
    concat("RIFF", littleEndian(4, 22), "WEBPVP8X", littleEndian(4, 10, 0), littleEndian(3, 29_999, 29_999)),
    rawBmp(littleEndian(2, 30_000, 30_000, 1, 24), [], []),
    rawTiff(30_000, [concat([0])], { 257: [30_000] }),
  ]) {
    await refuses(file, "too-large", /30000×30000.*100 megapixels/);
  }
  assert.deepEqual(await (await run(png)).pixels(), picture);
});
