import assert from "node:assert/strict";
import { test } from "node:test";
import type { UpscaleOptions } from "kakudai";
import { FAMILIES } from "../support/model-families.ts";
import { assertWithin, enlarged, upscalePixels } from "../support/model-jobs.ts";
import { ELEMENT_TYPES, onnxFile } from "../support/onnx-builder.ts";
import { draw, encodePng, maxDifference, pattern, pixelAt } from "../support/pictures.ts";
import { sharedUpscaler } from "../support/upscaler.ts";
import { keepFromEngine, type UserNetwork, userNetwork } from "../support/user-networks.ts";

const upscaler = await sharedUpscaler();
const picture = pattern(75, 53);
const greyPicture = draw(75, 53, (x, y) => new Array(3).fill(pixelAt(picture, x, y)[0]));
const run = (options: UpscaleOptions, source = picture) => upscalePixels(upscaler, source, options);

const ODDITIES: Record<string, UserNetwork> = {
  "1×": { scale: 1 },
  "3×": { scale: 3 },
  "one channel": { dims: [1, 1, "h", "w"] },
  "odd tensor names": { input: "input.1:0/画像", output: "gates" },
  "a fixed, oblong input": { dims: [1, 3, 40, 56] },
  "a fixed input of odd sides": { dims: [1, 3, 33, 47], scale: 3 },
  "a fixed input that could be 3× or 4×": { dims: [1, 3, 64, 64], scale: 4, depth: 8, padded: false },
  "no padding": { padded: false },
  "nameless open sizes": { dims: [-1, 3, -1, -1] },
  "20 pixels of context": { depth: 20 },
  float16: { float16: true },
};

for (const [oddity, network] of Object.entries(ODDITIES)) {
  test(`a model with ${oddity} runs right on both back ends`, async () => {
    const scale = network.scale ?? 2;
    const source = network.dims?.[1] === 1 ? greyPicture : picture;
    const plain = await run({ model: userNetwork({ ...network, detail: 0 }), scale }, source);
    assertWithin(0, plain.pixels, enlarged(source, scale));

    const read = await run({ model: userNetwork(network), scale }, source);
    const probed = await run({ model: userNetwork({ ...network, foreign: true }), scale, tile: 24 }, source);
    assert.deepEqual([read.backend, probed.backend], ["engine", "ort-wasm"]);
    assert.ok(maxDifference(read.pixels, plain.pixels) > 2, "the network adds detail");
    assertWithin(1, probed.pixels, read.pixels);
  });
}

for (const [family, build] of Object.entries(FAMILIES)) {
  test(`a network of the kind "${family}" gives the same on the engine, rewritten, and as they came`, async () => {
    const model = { onnx: onnxFile(build) };
    const original = await run({
      model: { onnx: onnxFile((net, input) => keepFromEngine(net, build(net, input))) },
    });
    for (const backend of ["engine", "ort-wasm"] as const) {
      assertWithin(1, (await run({ model, backend, tile: 32 })).pixels, original.pixels);
    }
  });
}

test("a model that needs more than 40 pixels of context gets blended tiles", async () => {
  const model = userNetwork({ depth: 48 });
  assertWithin(1, (await run({ model, tile: 32 })).pixels, (await run({ model })).pixels);
});

const refusals: Record<string, [onnx: Uint8Array, reason: RegExp, code?: string]> = {
  "a scale of 1.5": [onnxFile((net, input) => net.enlarge(input, 1.5)), /64×64 pixels into 96×96/],
  "other channels out": [onnxFile((net, input) => net.convolve(input, 3, 5, 1)), /3 channels into 5/],
  "five channels": [userNetwork({ dims: [1, 5, "h", "w"] }).onnx, /5 channels/],
  "no picture out": [
    onnxFile((net, input) => net.op("Flatten", [input])),
    /its output is float32 \[1, 12288\]/,
  ],
  "an unknown operator": [onnxFile((net, input) => net.op("Enhance", [input])), /Enhance/],
  "no numbers out": [onnxFile((net, input) => net.op("Log", [net.op("Neg", [input])])), /not numbers/],
  "an endless loop": [
    onnxFile((net, input) => net.op("Loop", ["", "", input], { body: { graph: { name: "body" } } })),
    /loop/,
  ],
  "a tensor of terabytes": [
    onnxFile((net, input) => {
      const sum = net.op("ReduceSum", [net.op("ConstantOfShape", [net.integers([2 ** 20, 2 ** 20])])]);
      return net.op("Add", [input, net.op("Cast", [sum], { to: ELEMENT_TYPES.FLOAT })]);
    }),
    /failed on every test picture/,
  ],
  "half of its bytes": [userNetwork().onnx.slice(0, 3000), /cut short/, "bad-model"],
};

for (const [fault, [onnx, reason, code = "unsupported-model"]] of Object.entries(refusals)) {
  test(`a model with ${fault} is refused with its name and the reason, and the next job works`, async () => {
    const job = upscaler.upscale(await encodePng(picture), { model: { onnx, name: "mine.onnx" } });
    await assert.rejects(job, (error: Error & { code: string }) => {
      assert.equal(error.code, code);
      assert.match(error.message, /mine\.onnx/);
      assert.match(error.message, reason);
      return true;
    });
    assert.equal((await run({ model: userNetwork({ foreign: true }) })).width, 150);
  });
}

test("the engine refuses a model that only ONNX Runtime can run", async () => {
  await assert.rejects(run({ model: userNetwork({ foreign: true }), backend: "engine" }), {
    code: "unsupported-model",
  });
});

test("without WebGPU, its back end falls back to the CPU with a notice", async () => {
  for (const foreign of [false, true]) {
    const { backend, notices } = await run({ model: userNetwork({ foreign }), backend: "ort-webgpu" });
    assert.deepEqual([backend, notices[0]?.code], [foreign ? "ort-wasm" : "engine", "gpu-fallback"]);
  }
});
