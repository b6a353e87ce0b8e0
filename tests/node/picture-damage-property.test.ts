// A damaged file that strict libvips refuses is refused, or gives the right picture. No result depends on the job before.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import sharp from "sharp";
import { testData } from "../support/data.ts";
import { unchanged } from "../support/picture-jobs.ts";
import { draw, toSharp } from "../support/pictures.ts";
import { seeded } from "../support/seeded.ts";
import { bytesOf, sharedUpscaler } from "../support/upscaler.ts";

const upscaler = await sharedUpscaler();
const TRIES = Number(process.env.KAKUDAI_VARIATIONS ?? 24);

const grain = seeded(1);
const image = () => toSharp(picture);
const picture = draw(96, 80, (x, y) =>
  x % 24 < 9 ? [200, 30, 30] : [2 * x + grain(24), 2 * y + grain(24), (x * y) % 200],
);
const sample = (path: string) => testData(`samples/${path}`);

const FILES = {
  PNG: image().png(),
  JPEG: image().jpeg(),
  "progressive JPEG": image().jpeg({ progressive: true }),
  GIF: image().gif(),
  "lossy WebP": image().webp(),
  "lossless WebP": image().webp({ lossless: true }),
  AVIF: image().avif({ effort: 0 }),
  "LZW TIFF": image().tiff({ compression: "lzw" }),
  "PackBits TIFF": image().tiff({ compression: "packbits" }),
  "Deflate TIFF": image().tiff({ compression: "deflate" }),
  "JPEG TIFF": image().tiff(),
  "fax TIFF": sample("reported/scan-group4.tif"),
  HEIC: sample("heic/RGBA_8__29x100.heif"),
  "JPEG XL": sample("jxl/alpha_triangles.jxl"),
  "run-length BMP": sample("bmp/pal8rle.bmp"),
  "run-length TGA": sample("tga/200x32_rgb_bl_rle.tga"),
};

const outcomeOf = (file: Uint8Array) =>
  upscaler.upscale(file, unchanged).then(bytesOf, ({ code, message }) => {
    assert.match(code, /^(bad-picture|unsupported-format|too-large)$/, message);
    return "refused";
  });

const libvipsReads = (file: Uint8Array) =>
  sharp(file, { failOn: "warning" })
    .raw()
    .toBuffer()
    .then(
      () => true,
      () => false,
    );

for (const [name, source] of Object.entries(FILES)) {
  test(`damage to a ${name} is never silent`, { skip: "skip" in source && source.skip }, async () => {
    const whole = "path" in source ? readFileSync(source.path) : await source.toBuffer();
    const right = await outcomeOf(whole);
    assert.notEqual(right, "refused");
    // Where libvips lacks the format, only a cut is sure to lose pixels.
    const hasJudge = await libvipsReads(whole);
    const other = await toSharp(draw(96, 80, () => [1, 250, 7]))
      .toFormat(name.includes("JPEG") ? "jpeg" : "png")
      .toBuffer();
    const random = seeded(7);
    let judged = 0;
    for (let round = 0; round < TRIES; round++) {
      const at = (whole.length >> 2) + random((whole.length * 2) / 3);
      const noise = Uint8Array.from({ length: 1 + random(40) }, () => random(256));
      const damaged = [
        () => whole.subarray(0, at),
        () => Buffer.from(whole).fill(0, at),
        () => Buffer.concat([whole.subarray(0, at), noise, whole.subarray(at + noise.length)], whole.length),
      ][round % 3]!();
      const outcome = await outcomeOf(damaged);
      if (outcome !== "refused") {
        await outcomeOf(other);
        assert.deepEqual(await outcomeOf(damaged), outcome, `round ${round} depends on the job before`);
      }
      if (hasJudge ? await libvipsReads(damaged) : round % 3 > 0) continue;
      judged++;
      assert.ok(
        outcome === "refused" || Buffer.compare(outcome as Uint8Array, right as Uint8Array) === 0,
        `round ${round} gave a false picture`,
      );
    }
    assert.ok(judged >= TRIES / 3);
  });
}
