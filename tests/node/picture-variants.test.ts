// The rarer forms of GIF, BMP and TGA.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { testData } from "../support/data.ts";
import { assertWithin } from "../support/model-jobs.ts";
import { concat, littleEndian, rawBmp } from "../support/picture-files.ts";
import { deepSamples, pictureJobs } from "../support/picture-jobs.ts";
import { visible } from "../support/pictures.ts";
import { readWithPillow } from "../support/pillow.ts";
import { sharedUpscaler } from "../support/upscaler.ts";

const run = pictureJobs(await sharedUpscaler());
const [faults, bitmaps] = [testData("faults/public"), testData("samples/bmp")];

async function assertAsPillow(file: Uint8Array, twin: Uint8Array = file, levels = 0): Promise<void> {
  const [ours, theirs] = [readWithPillow((await run(file)).file)!.frames, readWithPillow(twin)!.frames];
  assert.equal(ours.length, theirs.length);
  for (const [index, frame] of ours.entries()) assertWithin(levels, visible(frame), visible(theirs[index]!));
}

test(
  "public GIFs with long codes or no palette, and a TGA of 16 bits, are what Pillow reads",
  faults,
  async () => {
    for (const name of ["issue_2811.gif", "no_palette.gif", "rgba16.tga"])
      await assertAsPillow(readFileSync(join(faults.path, name)));
  },
);

test("public BMPs that Pillow refuses are the picture of their twins", {
  skip: faults.skip || bitmaps.skip,
}, async () => {
  const [file, twin] = [faults, bitmaps].map(
    ({ path }) =>
      (name: string) =>
        readFileSync(join(path, name)),
  );
  await assertAsPillow(file!("pal8os2v2-16.bmp"), twin!("pal8.bmp"));
  await assertAsPillow(file!("rgb32-111110.bmp"), twin!("rgb24.bmp"), 1);
});

/** One row, with a clear code before each index so that the codes stay as long as they start. */
function gifOf(rootBits: number, indices: number[], ending: string): Buffer {
  const codes = [...indices.flatMap((index) => [1 << rootBits, index]), (1 << rootBits) + 1];
  const packed = codes.reduceRight((bits, code) => (bits << BigInt(rootBits + 1)) | BigInt(code), 0n);
  const bytes = Array.from({ length: Math.ceil((codes.length * (rootBits + 1)) / 8) }, (_, at) =>
    Number((packed >> BigInt(8 * at)) & 255n),
  );
  const size = littleEndian(2, indices.length, 1);
  return concat(
    "GIF89a",
    size,
    "\0\0\0\0\0,\0\0\0\0",
    size,
    [0, rootBits, bytes.length],
    bytes,
    "\0",
    ending,
  );
}

test("a GIF's codes may start at any length, and it may end in anything", async () => {
  for (const rootBits of [2, 8, 9, 11]) await assertAsPillow(gifOf(rootBits, [3, 0, 2], ";"));
  for (const ending of ["", "\r\n"])
    await assertAsPillow(gifOf(8, [90, 200], ending), gifOf(8, [90, 200], ";"));
  await assert.rejects(run(gifOf(12, [1], ";")), { code: "bad-picture" });
  await assert.rejects(run(gifOf(2, [1, 7, 1], ";")), { code: "bad-picture" });
});

test("BMP with a short header, two bits a pixel, or wide bit fields", async () => {
  const samplesOf = async (file: Buffer) => [...(await deepSamples((await run(file)).file))];
  const header = (bits: number, ...rest: number[]) =>
    concat(littleEndian(4, 1, 1), littleEndian(2, 1, bits), littleEndian(4, ...rest));
  for (const rest of [[], [0], [0, 0, 0, 0]]) {
    const file = rawBmp(header(2, ...rest), [0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 3, 0], [0x80, 0, 0, 0]);
    assert.deepEqual(await samplesOf(file), [3, 2, 1, 255]);
  }
  const masks = [...littleEndian(4, 0x3ff00000, 0xffc00, 0x3ff, 0xc0000000)];
  const deep = rawBmp(header(32, 6, 0, 0, 0, 0, 0), masks, [...littleEndian(4, 0x7ff55400)]);
  assert.deepEqual(await samplesOf(deep), [65535, 21845, 0, 21845]);
  await assert.rejects(run(rawBmp(header(1, 3), [], [0, 0, 0, 0])), { code: "unsupported-format" });
});

test("TGA with an alpha bit, a palette that starts late, one bit a pixel, or alpha that it denies", async () => {
  const tga = (kind: number, bits: number, content: Buffer, [first, entries, entryBits] = [0, 0, 0]) =>
    concat(
      [0, entries && 1, kind],
      littleEndian(2, first, entries),
      [entryBits],
      littleEndian(2, 0, 0, 3, 1),
      [bits, 0],
      content,
      // Pillow looks for a footer.
      Buffer.alloc(26),
    );
  const denial = concat(Buffer.alloc(495), littleEndian(4, 56, 0), "TRUEVISION-XFILE.\0");
  for (const file of [
    tga(10, 16, concat([0x81], littleEndian(2, 0x83ea), [0], littleEndian(2, 0x541f))),
    tga(1, 8, concat(littleEndian(2, 0x541f, 0x83ea), [5, 6, 5]), [5, 2, 16]),
    tga(3, 1, concat([0xa0])),
    concat(tga(2, 32, littleEndian(4, 0x10203040, 0x506070, 0xff010203)), denial),
  ])
    await assertAsPillow(file);
});
