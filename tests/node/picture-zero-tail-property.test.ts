// An interrupted download leaves a file of the full length that ends in zeros. Ordinary files may end in zeros too.
import assert from "node:assert/strict";
import { test } from "node:test";
import sharp from "sharp";
import { bigEndian, concat, littleEndian } from "../support/picture-files.ts";
import { unchanged } from "../support/picture-jobs.ts";
import { decode, draw, encodePng, maxDifference, type Pixels, toSharp } from "../support/pictures.ts";
import { saveWithPillow } from "../support/pillow-save.ts";
import { seeded } from "../support/seeded.ts";
import { bytesOf, sharedUpscaler } from "../support/upscaler.ts";

const upscaler = await sharedUpscaler();
const TRIES = Number(process.env.KAKUDAI_VARIATIONS ?? 6);

const read = async (file: Uint8Array) =>
  bytesOf(await upscaler.upscale(file, { ...unchanged, frames: "all" }));

const random = seeded(5);
const detail = (x: number, y: number) =>
  x % 24 < 9 ? [200, 30, 30] : [x + random(24), y + random(24), (x * y) % 200];
const photo = draw(160, 128, detail);
const cutOut = draw(160, 128, (x, y) => [...detail(x, y), (x * y + random(9)) % 256]);

const speckled = draw(256, 256, (_, y) => [y < 200 ? 60 * random(4) : 0, 0, 0]);
/** Pictures whose files end in the longest runs of zeros. */
const FLAT = [
  speckled,
  draw(128, 128, () => [0, 0, 0, 0]),
  draw(128, 128, (x, y) => (y < 24 ? [...detail(x, y), x] : [0, 0, 0, 0])),
];

type Save = (pictures: Pixels[]) => Promise<Buffer[]>;

const withPillow =
  (kind: "HEIF" | "JXL", options: object): Save =>
  async (pictures) =>
    Object.values(
      await saveWithPillow(
        Object.fromEntries(pictures.map((pixels, index) => [index, [[pixels], kind, options]])),
      ),
    );
const withSharp =
  (format: "webp" | "avif", options: object): Save =>
  (pictures) =>
    Promise.all(pictures.map((pixels) => toSharp(pixels).toFormat(format, options).toBuffer()));
const asAnimation: Save = (pictures) =>
  Promise.all(
    pictures.map(async (pixels) => {
      const frames = [await toSharp(pixels).negate().png().toBuffer(), await encodePng(pixels)];
      return sharp([...frames, ...frames], { join: { animated: true } })
        .webp()
        .toBuffer();
    }),
  );

const KINDS: Record<string, Save> = {
  "lossy WebP": withSharp("webp", {}),
  "lossless WebP": withSharp("webp", { lossless: true }),
  "animated WebP": asAnimation,
  HEIC: withPillow("HEIF", { quality: 60 }),
  "HEIC grid": withPillow("HEIF", { quality: 60, tile_size: 64 }),
  AVIF: withSharp("avif", { effort: 0 }),
  "lossy JPEG XL": withPillow("JXL", { lossless: false, quality: 85, effort: 3 }),
  "lossless JPEG XL": withPillow("JXL", { lossless: true, effort: 3 }),
  "quick lossless JPEG XL": withPillow("JXL", { lossless: true, effort: 1 }),
  "quick lossy JPEG XL": withPillow("JXL", { lossless: false, quality: 85, effort: 1 }),
};

for (const [kind, save] of Object.entries(KINDS)) {
  test(`${kind}: zeros at the end are refused if they replace pixels, and else read`, async () => {
    const files = await save([photo, cutOut, ...FLAT]);
    for (const file of files) assert.deepEqual(await read(concat(file, Buffer.alloc(100))), await read(file));
    const place = seeded(9);
    let passed = 0;
    for (const file of files.slice(0, 2)) {
      for (let round = 0; round < TRIES; round++) {
        const start = round === 0 ? (2 * file.length) / 3 : file.length / 4 + place(0.65 * file.length);
        await read(Buffer.from(file).fill(0, Math.floor(start))).then(
          () => passed++,
          ({ code }) => assert.equal(code, "bad-picture"),
        );
      }
    }
    assert.equal(passed, 0, `${passed} of ${2 * TRIES}`);
  });
}

test("a flat area may end a WebP in many zeros", async () => {
  for (const lossless of [false, true]) {
    const file = await toSharp(speckled).webp({ lossless, effort: 0 }).toBuffer();
    assert.deepEqual(file.subarray(-32), Buffer.alloc(32));
    assert.equal(maxDifference(await decode(await read(file)), await decode(file)), 0);
  }
});

const PADDING = Buffer.alloc(64);

test("zeros may pad a WebP's coded pixels", async () => {
  for (const lossless of [false, true]) {
    const file = await toSharp(photo).webp({ lossless }).toBuffer();
    const content = concat(file.subarray(20), PADDING);
    const chunk = concat(file.subarray(8, 16), littleEndian(4, content.length), content);
    assert.deepEqual(await read(concat("RIFF", littleEndian(4, chunk.length), chunk)), await read(file));
  }
});

test("zeros may pad a HEIC's slice", async () => {
  const file = (await KINDS.HEIC!([photo]))[0]!;
  const padded = concat(file, PADDING);
  // The file ends with its one slice, so the lengths of the box, the item and the slice grow.
  const box = file.indexOf("mdat") - 4;
  const item = file.indexOf(bigEndian(4, file.length - box - 8));
  for (const at of [box, item, box + 8]) padded.writeUInt32BE(file.readUInt32BE(at) + PADDING.length, at);
  assert.equal(box + 12 + padded.readUInt32BE(box + 8), padded.length);
  assert.deepEqual(await read(padded), await read(file));
});
