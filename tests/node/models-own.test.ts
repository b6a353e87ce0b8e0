import assert from "node:assert/strict";
import { test } from "node:test";
import type { UpscaleOptions } from "kakudai";
import { assertWithin, enlarged, upscalePixels } from "../support/model-jobs.ts";
import { ELEMENT_TYPES, type OnnxBuilder, onnxFile } from "../support/onnx-builder.ts";
import { draw, encodePng, maxDifference, pattern, pixelAt } from "../support/pictures.ts";
import { sharedUpscaler } from "../support/upscaler.ts";
import { keepFromEngine, PADDED, type UserNetwork, userNetwork } from "../support/user-networks.ts";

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

type Build = (net: OnnxBuilder, input: string) => string;

const faint = (net: OnnxBuilder, detail: string, base: string) =>
  net.op("Add", [net.op("Mul", [detail, net.reals([0.2], [])]), base]);
const shuffle = (net: OnnxBuilder, value: string) =>
  net.op("DepthToSpace", [value], { blocksize: 2, mode: "CRD" });

const FAMILIES: Record<string, Build> = {
  ESRGAN(net, input) {
    const cut = net.op("Reshape", [
      net.op("Unsqueeze", [input, net.integers([3])]),
      net.integers([0, 0, -1, 2, 0]),
    ]);
    const blocks = net.op("Reshape", [cut, net.integers([0, 0, 0, 0, -1, 2])]);
    const turned = net.op("Transpose", [blocks], { perm: [0, 1, 3, 5, 2, 4] });
    const joined = net.op("Reshape", [turned, net.integers([0, -1, 1, 1, 0, 0])]);
    const first = net.convolve(net.op("Squeeze", [joined, net.integers([2, 3])]), 12, 8, 3, PADDED);
    const grown = net.op("LeakyRelu", [net.convolve(first, 8, 4, 3, PADDED)], { alpha: 0.2 });
    const dense = faint(
      net,
      net.convolve(net.op("Concat", [first, grown], { axis: 1 }), 12, 8, 3, PADDED),
      first,
    );
    return faint(net, net.convolve(net.enlarge(dense, 4), 8, 3, 3, PADDED), net.enlarge(input, 2));
  },
  Compact(net, input) {
    const body = net.op("PRelu", [net.convolve(input, 3, 8, 3, PADDED), net.random([8, 1, 1], 0.5)]);
    const base = net.op("Resize", [input, "", net.floats([1, 1, 2, 2])], { mode: "cubic" });
    const sum = faint(net, shuffle(net, net.convolve(body, 8, 12, 3, PADDED)), base);
    return net.op("Clip", [sum, net.reals([0.1], []), net.reals([0.9], [])]);
  },
  SPAN(net, input) {
    const first = net.convolve(
      net.op("Sub", [input, net.reals([0.4, 0.45, 0.5], [1, 3, 1, 1])]),
      3,
      8,
      3,
      PADDED,
    );
    const second = net.convolve(net.op("Mul", [first, net.op("Sigmoid", [first])]), 8, 8, 3, PADDED);
    const attention = net.op("Sub", [net.op("Sigmoid", [second]), net.reals([0.5], [])]);
    const block = net.op("Mul", [net.op("Add", [second, first]), attention]);
    const mixed = net.convolve(net.op("Concat", [first, block], { axis: 1 }), 16, 12, 1);
    return faint(
      net,
      shuffle(net, mixed),
      net.op("Resize", [input, "", net.floats([1, 1, 2, 2])], { mode: "linear" }),
    );
  },
};

for (const [family, build] of Object.entries(FAMILIES)) {
  test(`the layers of ${family} give the same on the engine, rewritten, and as they came`, async () => {
    const model = { onnx: onnxFile(build) };
    const original = await run({
      model: { onnx: onnxFile((net, input) => keepFromEngine(net, build(net, input))) },
    });
    for (const backend of ["engine", "ort-wasm"] as const) {
      assertWithin(1, (await run({ model, backend, tile: 32 })).pixels, original.pixels);
    }
  });
}

test("a model that needs more than 32 pixels of context gets blended tiles", async () => {
  const model = userNetwork({ depth: 40 });
  assertWithin(1, (await run({ model, tile: 32 })).pixels, (await run({ model })).pixels);
});

const refusals: Record<string, [onnx: Uint8Array, reason: RegExp, code?: string]> = {
  "a scale of 1.5": [onnxFile((net, input) => net.enlarge(input, 1.5)), /64×64 pixels into 96×96/],
  "other channels out": [onnxFile((net, input) => net.convolve(input, 3, 5, 1)), /3 channels into 5/],
  "four channels": [userNetwork({ dims: [1, 4, "h", "w"] }).onnx, /4 channels/],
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
