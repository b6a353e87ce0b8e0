// Public sample files, against libvips.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import sharp, { type Sharp } from "sharp";
import { meanDeltaE, PRESS_DELTA_E, shown } from "../support/colour.ts";
import { testData } from "../support/data.ts";
import { deepSamples, pictureJobs } from "../support/picture-jobs.ts";
import { crop, decode, draw, type Pixels, psnr, toSharp } from "../support/pictures.ts";
import { sharedUpscaler } from "../support/upscaler.ts";

const formats = testData("formats");
const pictures = testData("pictures");
const { skip } = formats;
const run = pictureJobs(await sharedUpscaler());

function filesIn(folder: string, names: RegExp): [string, Buffer][] {
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((path) => names.test(path));
  return paths.map((path) => [path, readFileSync(join(folder, path))]);
}

test("PngSuite's 161 valid files give libpng's samples", { skip }, async () => {
  const files = filesIn(join(formats.path, "pngsuite"), /^[^x].{7}\.png$/);
  assert.equal(files.length, 161);
  for (const [name, file] of files) {
    const upright = name.startsWith("exif") ? await sharp(file).autoOrient().png().toBuffer() : file;
    assert.deepEqual(await deepSamples((await run(file)).file), await deepSamples(upright), name);
  }
});

test("PngSuite's 14 broken files are refused", { skip }, async () => {
  const files = filesIn(join(formats.path, "pngsuite"), /^x.*\.png$/);
  assert.equal(files.length, 14);
  for (const [name, file] of files) {
    const hasWrongSignature = /^x(s\d|cr|lf)/.test(name);
    await assert.rejects(run(file), { code: hasWrongSignature ? "unsupported-format" : "bad-picture" }, name);
  }
});

const onWhite = async (image: Sharp) => decode(await image.flatten({ background: "white" }).png().toBuffer());

/** libvips reads no BMP. The samples are bottom-up, with 1 bit and OS/2's palette, or with 24 bits. */
function decodeBmp(file: Buffer): Pixels {
  const isOs2 = file[14] === 12;
  const [width, height] = [file.readUInt16LE(18), file.readUInt16LE(isOs2 ? 20 : 22)];
  const rowBytes = Math.ceil((width * (isOs2 ? 1 : 24)) / 32) * 4;
  return draw(width, height, (x, y) => {
    const row = file.readUInt32LE(10) + (height - 1 - y) * rowBytes;
    const at = isOs2 ? 26 + 3 * ((file[row + (x >> 3)]! >> (7 - (x % 8))) & 1) : row + 3 * x;
    return [...file.subarray(at, at + 3)].reverse();
  });
}

async function reference(name: string, file: Buffer): Promise<Pixels> {
  if (name.endsWith(".bmp")) return decodeBmp(file);
  if (name.includes("cmyk")) return shown(file);
  return onWhite(sharp(file, { ignoreIcc: true }).autoOrient());
}

test("every other sample file is read and upscaled", { skip }, async (t) => {
  for (const [name, file] of filesIn(formats.path, /^(?!pngsuite).*\.\w+$/)) {
    await t.test(name, async () => {
      const expected = await reference(name, file);
      const read = await run(file);
      const decoded = await onWhite(sharp(read.file, { ignoreIcc: true }));
      const [decibels, isOfPress] = [psnr(decoded, expected), read.codes.includes("cmyk")];
      assert.ok(isOfPress ? meanDeltaE(decoded, expected) < PRESS_DELTA_E : decibels > 42, `${decibels} dB`);
      assert.equal(read.frames > 1, /anim|apng/.test(name));

      const side = Math.min(expected.width, expected.height, 64);
      const [x, y] = [(expected.width - side) >> 1, (expected.height - side) >> 1];
      const result = await run(file, {
        model: "lite",
        noise: -1,
        region: { x, y, width: side, height: side },
      });
      const reduced = await onWhite(sharp(result.file, { ignoreIcc: true }).resize(side));
      assert.equal(result.width, 2 * side);
      assert.ok(
        psnr(reduced, crop(decoded, x, y, side, side)) > 24,
        `${psnr(reduced, crop(decoded, x, y, side, side))} dB`,
      );
      if (name.startsWith("icc"))
        assert.deepEqual((await result.metadata()).icc, (await sharp(file).metadata()).icc);
    });
  }
});

test("our PNG is at most 10% larger than libpng's default", { skip: pictures.skip }, async () => {
  for (const [name, file] of filesIn(pictures.path, /(painting|lineart|sprite|fox|kodim23).*\.png$/)) {
    const { width, height } = await sharp(file).metadata();
    const region = { x: 0, y: height >> 1, width, height: 48 };
    for (const options of [
      { model: "lite", region },
      { model: "nearest", scale: 4, region },
      { model: "nearest", scale: 1 },
    ] as const) {
      const result = await run(file, options);
      const image = toSharp(await result.pixels());
      if ((await result.metadata()).channels < 3) image.toColourspace("b-w");
      const libpng = await image.png({ compressionLevel: 6, adaptiveFiltering: true }).toBuffer();
      assert.ok(
        result.file.length <= 1.1 * libpng.length,
        `${name}: ${result.file.length} against ${libpng.length}`,
      );
    }
  }
});
