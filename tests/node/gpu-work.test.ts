// What the GPU is asked to do for whole jobs, counted with no device.
import assert from "node:assert/strict";
import { test } from "node:test";
import { jobCapacity } from "../../web/lib/worker/backends/webgpu/capacity.ts";
import { coreOnThisThread } from "../support/core.ts";
import { countingWorker } from "../support/counting-gpu.ts";
import { testModel } from "../support/data.ts";
import { draw, encodePng, pattern, toSharp } from "../support/pictures.ts";
import { standIn, standIns } from "../support/stand-ins.ts";

const core = await coreOnThisThread();
const fullHd = await encodePng(pattern(1920, 1080));
const WINOGRAD = { tuning: { float32: { winograd: "4x16" }, float16: {} } };

async function count(picture, options, variant = {}) {
  const { upscale, counts } = countingWorker(core, variant);
  const result = await upscale(picture, { noise: -1, ...options, backend: "webgpu" });
  assert.equal(result.backend, "webgpu", result.whyNoGpu);
  return counts;
}

test("with Winograd, cunet takes at most 330,000 multiply-adds a pixel", {
  skip: testModel("waifu2x").skip,
}, async (t) => {
  const perPixel = async (variant) =>
    (await count(fullHd, { model: "cunet" }, variant)).multiplyAdds / (1920 * 1080);
  const [direct, winograd] = [await perPixel({}), await perPixel(WINOGRAD)];
  t.diagnostic(`${Math.round(direct)} directly, ${Math.round(winograd)} with Winograd`);
  assert.ok(winograd <= 330_000, `${winograd}`);
});

for (const model of ["realesr-general", "realesrgan-anime", "realesrgan-photo"]) {
  test(`with Winograd, ${model} takes at most 0.45 of its multiply-adds`, {
    skip: testModel("realesrgan").skip,
  }, async (t) => {
    const picture = await encodePng(pattern(640, 480));
    const options = { model, scale: 4 };
    const [direct, winograd] = [await count(picture, options), await count(picture, options, WINOGRAD)];
    const share = winograd.multiplyAdds / direct.multiplyAdds;
    t.diagnostic(`${share.toFixed(3)}, with uploads of up to ${winograd.mostUploadBytes} bytes`);
    assert.ok(share <= 0.45, `${share}`);
    assert.ok(
      winograd.mostUploadBytes < jobCapacity().upload / 2,
      "its calls are far from filling the upload",
    );
  });
}

test("swin_unet at 1920×1080 takes at most 1.15 times the work of one piece", {
  skip: standIns.skip,
}, async (t) => {
  const model = { onnx: standIn("art/scale2x") };
  // A tile that is the whole picture has no context to compute.
  const onePiece = (await count(await encodePng(pattern(96, 96)), { model })).multiplyAdds / (96 * 96);
  const clearCorner = draw(1920, 1080, (x, y) => [x % 251, y % 241, 0, x + y < 40 ? 0 : 255]);
  // The alpha of one corner is work that the opaque piece does not have.
  for (const [name, picture, float16, most] of [
    ["float16", fullHd, true, 1.15],
    ["float32", fullHd, false, 1.15],
    ["float16, with a clear corner", await encodePng(clearCorner), true, 1.2],
  ] as const) {
    const ratio = (await count(picture, { model }, { float16 })).multiplyAdds / (1920 * 1080) / onePiece;
    t.diagnostic(`${name}: ${ratio.toFixed(3)}`);
    assert.ok(ratio <= most, `${name}: ${ratio}`);
  }
});

test("a result of 8 bits is read back as 4 bytes a pixel, and all that needs more as floats", async () => {
  const small = pattern(200, 100);
  const bytesPerPixel = async (picture, options = {}) =>
    Math.round((await count(picture, { model: "lite", ...options })).bytesRead / (400 * 200));
  assert.equal(await bytesPerPixel(await encodePng(small)), 4);
  assert.equal(await bytesPerPixel(await toSharp(small).toColourspace("rgb16").png().toBuffer()), 12);
  assert.equal(await bytesPerPixel(await encodePng(small), { tta: 2 }), 2 * 12);
  // The second pass reads the first one's result.
  assert.equal(await bytesPerPixel(await encodePng(small), { scale: 4 }), 12 + 4 * 4);
});

test("tiles of one colour cost next to nothing", async () => {
  const work = async (colourAt) =>
    (await count(await encodePng(draw(600, 400, colourAt)), { model: "lite", tile: 100 })).multiplyAdds;
  assert.ok((await work(() => [9, 99, 199])) < 0.05 * (await work((x, y) => [x % 7, y % 5, 0])));
});
