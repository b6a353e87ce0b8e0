import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import type { NoiseLevel, UpscaleOptions } from "kakudai";
import { skipUnless, testData, testModel } from "../support/data.ts";
import { assertWithin, upscalePixels } from "../support/model-jobs.ts";
import { crop, decode, draw, pattern, psnr, toSharp } from "../support/pictures.ts";
import { sharedUpscaler } from "../support/upscaler.ts";

const upscaler = await sharedUpscaler();
const input = testData("reference/input.png");

async function assertMatchesNcnn(name: string, options: UpscaleOptions) {
  const picture = await decode(input.path);
  const whole = await upscalePixels(upscaler, picture, options);
  assert.equal(whole.backend, "engine");
  assertWithin(1, whole.pixels, await decode(testData(`reference/${name}.png`).path));
  assertWithin(1, (await upscalePixels(upscaler, picture, { ...options, tile: 56 })).pixels, whole.pixels);
}

const CUGAN_FILES = ["conservative", "no-denoise", "denoise1x", "denoise2x", "denoise3x"];
const cuganNetworks = [2, 3, 4].flatMap((scale) =>
  (scale === 2 ? [-1, 0, 1, 2, 3] : [-1, 0, 3]).map((noise) => ({ scale, noise: noise as NoiseLevel })),
);

for (const { scale, noise } of cuganNetworks) {
  const name = `realcugan/models-se/up${scale}x-${CUGAN_FILES[noise + 1]}`;
  const skip = skipUnless(input, testModel(`${name}.bin`));
  test(`${name} is within 1 level of ncnn, in one piece and in tiles`, { skip }, () =>
    assertMatchesNcnn(name, { model: "cugan", scale, noise }),
  );
}

const param = testModel("custom/realesr-animevideov3-x4.param");
const bin = testModel("custom/realesr-animevideov3-x4.bin");

test("a user's ncnn pair is within 1 level of ncnn", { skip: skipUnless(input, param, bin) }, () => {
  const model = { param: readFileSync(param.path), bin: readFileSync(bin.path) };
  return assertMatchesNcnn("custom/realesr-animevideov3-x4", { model, scale: 4 });
});

const legacy = testModel("custom/legacy-opset.onnx");

test("an early export of one channel and a fixed size enlarges colour pictures", {
  skip: legacy.skip,
}, async () => {
  const picture = draw(40, 30, (x, y) => [128 + 90 * Math.sin(x / 4), 128 + 90 * Math.sin(y / 3), 4 * x]);
  const result = await upscalePixels(upscaler, picture, {
    model: { onnx: readFileSync(legacy.path) },
    scale: 3,
  });
  assert.equal(result.backend, "engine");
  const quality = psnr(result.pixels, await decode(await toSharp(picture).resize(120, 90).png().toBuffer()));
  assert.ok(quality > 30, `${quality} dB against plain resizing`);
});

const onBothBackends: UpscaleOptions[] = [
  { model: "cunet", noise: 1 },
  { model: "cunet", noise: 2, scale: 1 },
  { model: "upconv7-art" },
  { model: "upconv7-photo" },
  ...[2, 3, 4].map((scale) => ({ model: "cugan" as const, scale })),
  ...([2, 4, 8] as const).map((tta) => ({ model: "lite" as const, tta })),
];

for (const options of onBothBackends) {
  const skip = options.model !== "lite" && skipUnless(testModel("waifu2x"), testModel("realcugan"));
  test(`ort-wasm is within 1 level of the engine for ${JSON.stringify(options)}`, { skip }, async () => {
    const onOrt = await upscalePixels(upscaler, pattern(21, 14), { ...options, backend: "ort-wasm" });
    assert.equal(onOrt.backend, "ort-wasm");
    assertWithin(1, onOrt.pixels, (await upscalePixels(upscaler, pattern(21, 14), options)).pixels);
  });
}

test("Real-CUGAN keeps white paper white and black ink black", testModel("realcugan"), async () => {
  const page = draw(120, 60, (x) => new Array(3).fill(x < 60 ? 255 : 0));
  // The others are more than a level off, which is left as the network gives it.
  const nearlyPure = ({ scale, noise }: (typeof cuganNetworks)[number]) =>
    scale === 3 || noise <= (scale === 2 ? 2 : -1);
  for (const { scale, noise } of cuganNetworks.filter(nearlyPure)) {
    const { pixels } = await upscalePixels(upscaler, page, { model: "cugan", scale, noise });
    const found = [10, 110].map((x) => [...new Set(crop(pixels, x * scale - 8, 8, 16, 16).data)]);
    assert.deepEqual(found, [[255], [0]], `${scale}× at noise ${noise}`);
  }
});
