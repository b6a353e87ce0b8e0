// A photo's extra images are neither frames nor pages.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import sharp from "sharp";
import { testData } from "../support/data.ts";
import { bigEndian, concat } from "../support/picture-files.ts";
import { pictureJobs, unchanged } from "../support/picture-jobs.ts";
import { maxDifference, pattern, toSharp, visible } from "../support/pictures.ts";
import { readWithPillow } from "../support/pillow.ts";
import { saveWithPillow } from "../support/pillow-save.ts";
import { sharedUpscaler } from "../support/upscaler.ts";

const upscaler = await sharedUpscaler();
const run = pictureJobs(upscaler);

/** The width of each page that a file gives, as libvips reads them. */
async function widthsOf(source: Uint8Array): Promise<number[]> {
  const { file, codes } = await run(source, { ...unchanged, frames: "all", format: "tiff" });
  assert.ok(!codes.includes("first-frame"));
  const { pages = 1 } = await sharp(file).metadata();
  return Promise.all(
    Array.from({ length: pages }, async (_, page) => (await sharp(file, { page }).metadata()).width),
  );
}

test("a HEIC burst with thumbnails gives its primary picture alone", async () => {
  const shots = [80, 96, 112].map((width) => pattern(width, 64));
  const { burst } = await saveWithPillow({ burst: [shots, "HEIF", { primary_index: 1, thumbnails: [32] }] });
  const native = readWithPillow(burst)!;
  assert.equal(native.frames.length, 3);
  assert.deepEqual(await widthsOf(burst), [96]);
  assert.ok(maxDifference(visible(await (await run(burst)).pixels()), native.still) <= 1);
});

const avif = testData("samples/avif");
test("a still AVIF's tiles, alpha and progressive layers are not frames", avif, async () => {
  for (const name of ["color_grid_alpha_nogrid", "draw_points_idat_progressive"])
    assert.equal((await widthsOf(readFileSync(`${avif.path}/${name}.avif`))).length, 1);
});

test("a TIFF pyramid is one page", async () => {
  const file = await toSharp(pattern(128, 96))
    .tiff({ pyramid: true, tileWidth: 32, tileHeight: 32 })
    .toBuffer();
  assert.ok((await sharp(file).metadata()).pages! > 1);
  assert.deepEqual(await widthsOf(file), [128]);
});

const KINDS = { plain: 0, reduced: 1, page: 2, mask: 4 };

/** A grey row of pixels for each directory, all from the file's first bytes. */
function tiffOf(...directories: [width: number, kind: keyof typeof KINDS][]): Buffer {
  const BYTES = 2 + 7 * 12 + 4;
  const tables = directories.map(([width, kind], index) => {
    const tags = { 254: KINDS[kind], 256: width, 257: 1, 258: 8, 262: 1, 273: 8, 279: width };
    const entries = Object.entries(tags).map(([tag, value]) =>
      concat(bigEndian(2, Number(tag), 4), bigEndian(4, 1, value)),
    );
    const next = index + 1 < directories.length ? 8 + (index + 1) * BYTES : 0;
    return concat(bigEndian(2, entries.length), ...entries, bigEndian(4, next));
  });
  return concat("MM\0*", bigEndian(4, 8), ...tables);
}

test("a TIFF's thumbnails and masks are left out wherever they lie", async () => {
  assert.deepEqual(await widthsOf(tiffOf([4, "reduced"], [16, "plain"])), [16]);
  const scan = tiffOf([16, "page"], [4, "reduced"], [16, "mask"], [8, "page"], [2, "reduced"]);
  assert.deepEqual(await widthsOf(scan), [16, 8]);
});

test("a TIFF that marks every page as reduced loses none", async () => {
  assert.deepEqual(await widthsOf(tiffOf([16, "reduced"], [12, "reduced"])), [16, 12]);
});
