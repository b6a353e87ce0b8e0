// Each format's public test files, and those made after users' reports.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import sharp from "sharp";
import startVips from "wasm-vips";
import { meanDeltaE, PRESS_DELTA_E, shown } from "../support/colour.ts";
import { testData } from "../support/data.ts";
import { deepSamples, pictureJobs, unchanged } from "../support/picture-jobs.ts";
import { decode, maxDifference, type Pixels, pixelAt, visible } from "../support/pictures.ts";
import { readWithPillow } from "../support/pillow.ts";
import { sharedUpscaler } from "../support/upscaler.ts";

const samples = testData("samples");
const vips = await startVips();
after(() => vips.shutdown());
const run = pictureJobs(await sharedUpscaler());

const REFUSED: Record<string, RegExp | undefined> = { "gradient-3c-32b-float.tiff": /floating-point/ };

/** Neither library reads these, but another file has the same picture. */
const TWINS: Record<string, string | undefined> = {
  "rgb32bf.bmp": "rgb24.bmp",
  "rgba16-4444.bmp": "rgba32.bmp",
  "12bit.cropped.rgb.tiff": "12bit.cropped.tiff",
};
/** Half a step of 4-bit colour and alpha, and a step of 8-bit linear light near black. */
const COARSE: Record<string, number | undefined> = {
  "rgba16-4444.bmp": 17,
  "grayscale.jxl": 13,
};

/** Decoders round colour conversions differently. The others agree but for rounding to 8 bits. */
const levelsFor = (name: string) => COARSE[name] ?? (/jpe?g|ycbcr|\.(avif|jxl)$/.test(name) ? 4 : 1);

async function withLibvips(path: string): Promise<Pixels | undefined> {
  const file = await sharp(path, { ignoreIcc: true })
    .autoOrient()
    .png()
    .toBuffer()
    .catch(() => undefined);
  return file && decode(file);
}

/** This build of libvips has libjxl. */
async function withJxlLibvips(path: string): Promise<Pixels> {
  const image = vips.Image.newFromBuffer(readFileSync(path)).autorot();
  // It leaves one file premultiplied, and another in linear light.
  const straight = path.includes("alpha_premultiplied")
    ? image.unpremultiply({ max_alpha: 65535 }).cast("ushort")
    : image;
  const srgb = path.endsWith("grayscale.jxl")
    ? image
        .divide(255)
        .bandjoin([image.divide(255), image.divide(255)])
        .copy({ interpretation: "scrgb" })
        .colourspace("srgb")
    : straight;
  return decode(Buffer.from(srgb.writeToBuffer(".png")));
}

/** Weighted by alpha, as the colour of a nearly clear pixel is mostly rounding. */
function asShown(pixels: Pixels): Pixels {
  const { data, ...shape } = visible(pixels);
  return {
    ...shape,
    data: data.map((value, at) => (at % 4 === 3 ? value : Math.round((value * data[at | 3]!) / 255))),
  };
}

async function* referencesOf(path: string): AsyncGenerator<Pixels | undefined> {
  if (existsSync(`${path}.expected.png`)) return yield decode(`${path}.expected.png`);
  if (path.endsWith(".jxl")) return yield withJxlLibvips(path);
  yield withLibvips(path);
  yield readWithPillow(path)?.still;
}

// samples/gif has descriptions of its own, which animation.test.ts follows.
for (const folder of ["apng", "avif", "bmp", "heic", "jxl", "reported", "tga", "tiff", "webp"]) {
  test(
    `every picture in samples/${folder} is what libvips, Pillow or its expected picture gives`,
    samples,
    async (t) => {
      const names = readdirSync(join(samples.path, folder)).filter(
        (name) => !/\.(conf|rgba|onnx|expected\.png)$|^miniswhite-1c-12b|^minisblack-2c/.test(name),
      );
      assert.notEqual(names.length, 0);
      for (const name of names) {
        await t.test(name, async () => {
          const path = join(samples.path, folder, name);
          const job = run(readFileSync(path), { ...unchanged, frames: "first" });
          if (REFUSED[name])
            return assert.rejects(job, { code: "unsupported-format", message: REFUSED[name] });
          const result = await job;
          if (result.codes.includes("cmyk")) {
            const difference = meanDeltaE(await result.pixels(), await shown(readFileSync(path)));
            return assert.ok(difference < PRESS_DELTA_E, `Its mean ΔE is ${difference}.`);
          }
          // That file's reference is in sRGB, and our result in the file's own profile.
          const pixels = asShown(await (name === "grayscale.jxl" ? shown(result.file) : result.pixels()));
          const differences = [];
          for await (const reference of referencesOf(join(samples.path, folder, TWINS[name] ?? name))) {
            if (reference?.width === pixels.width)
              differences.push(maxDifference(pixels, asShown(reference)));
            if (differences.at(-1)! <= levelsFor(name)) return;
          }
          assert.fail(`It is ${differences.join(" and ")} levels off.`);
        });
      }
    },
  );
}

test("a TIFF of 12 bits in which zero is white, which neither library reads", samples, async () => {
  const file = readFileSync(join(samples.path, "tiff/miniswhite-1c-12b.tiff"));
  const stored = file.subarray(-12).toString("hex").match(/.../g)!;
  const greys = (await deepSamples((await run(file)).file)).filter((_, index) => index % 4 === 0);
  assert.deepEqual(
    [...greys],
    stored.map((digits) => Math.round(65535 * (1 - Number.parseInt(digits, 16) / 4095))),
  );
});

test("a grey TIFF with alpha in a plane of its own, which libvips misreads", samples, async () => {
  const pixels = await (
    await run(readFileSync(join(samples.path, "tiff/minisblack-2c-8b-alpha.tiff")))
  ).pixels();
  // As its two PackBits strips have them.
  const stored = [133, 132, 131, 132, 134, 135, 133].map((grey) => [grey, grey, grey, 255]);
  assert.deepEqual(
    stored.map((_, index) => pixelAt(pixels, 26 + index, 30)),
    stored,
  );
  assert.equal(pixelAt(pixels, 0, 0)[3], 0);
});
