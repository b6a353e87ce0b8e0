// 16-bit products against float32 ones.
import assert from "node:assert/strict";
import { test } from "node:test";
import type { UpscaleOptions, Upscaler } from "kakudai";
import sharp from "sharp";
import { skipUnless, testData, testModel } from "../support/data.ts";
import { type OnnxBuilder, onnxFile } from "../support/onnx-builder.ts";
import { draw, pattern, toSharp } from "../support/pictures.ts";
import { bytesOf, sharedUpscaler } from "../support/upscaler.ts";
import { PADDED } from "../support/user-networks.ts";

const usual = await sharedUpscaler();
const withFloats = await sharedUpscaler({ unstable: { floatProducts: true } });
const usesIntegers = process.arch === "x64";

/** In 8-bit levels, between two 16-bit results. */
async function gap(picture: sharp.Sharp, options: UpscaleOptions): Promise<number> {
  const file = await picture.toColourspace("rgb16").png().toBuffer();
  const samplesOf = async (upscaler: Upscaler) => {
    const image = sharp(await bytesOf(await upscaler.upscale(file, options)));
    assert.equal((await image.metadata()).depth, "ushort");
    return new Uint16Array(
      Uint8Array.from(await image.toColourspace("rgb16").raw({ depth: "ushort" }).toBuffer()).buffer,
    );
  };
  const [first, second] = [await samplesOf(usual), await samplesOf(withFloats)];
  return first.reduce((most, sample, index) => Math.max(most, Math.abs(sample - second[index]!)), 0) / 257;
}

const reference = testData("reference/input.png");
const skip = skipUnless(reference, testModel("waifu2x"), testModel("realcugan"));

/** The hardest kind of picture: every channel of every pixel is black or full. */
const dithered = draw(64, 64, (x, y) =>
  [1, 2, 3].map((channel) => (Math.sin(x * x * channel + y * y * y) > 0 ? 255 : 0)),
);

test("the catalogue's networks move a 16-bit result by less than a quarter of a level", {
  skip,
}, async (t) => {
  for (const model of ["lite", "cunet", "upconv7-art", "upconv7-photo", "cugan"] as const) {
    for (const picture of [sharp(reference.path), toSharp(dithered)]) {
      const levels = await gap(picture, { model, noise: 3 });
      t.diagnostic(`${model}: ${levels.toFixed(3)}`);
      assert.ok(levels < 0.25, `${model}: ${levels}`);
      if (model === "cunet") assert.equal(levels > 0, usesIntegers);
    }
  }
});

/** Two wide layers. Between them the first channel is `gain` times as large, which the second takes back. */
function lopsided(gain: number) {
  const build = (net: OnnxBuilder, input: string) => {
    const factors = (first: number) =>
      Array.from({ length: 64 }, (_, channel) => (channel === 0 ? first : 1));
    const wide = net.op("Mul", [
      net.convolve(input, 3, 64, 3, PADDED),
      net.reals(factors(gain), [1, 64, 1, 1]),
    ]);
    const taps = Array.from(
      { length: 32 * 64 },
      (_, index) => (Math.sin(index * index) / 6) * factors(1 / gain)[index % 64]!,
    );
    const mixed = net.op("Conv", [wide, net.reals(taps, [32, 64, 1, 1])]);
    return net.op("Add", [net.op("Mul", [net.convolve(mixed, 32, 3, 1), net.reals([0.2], [])]), input]);
  };
  return { onnx: onnxFile(build) };
}

test("a user's model gets them only where its weights bear that", async () => {
  const picture = () => toSharp(pattern(60, 40));
  const tame = await gap(picture(), { model: lopsided(1) });
  assert.ok(tame < 0.5 && tame > 0 === usesIntegers, `${tame}`);
  for (const gain of [1e4, 1e6, 1e-6, 1e25])
    assert.equal(await gap(picture(), { model: lopsided(gain) }), 0, `${gain}`);
});
