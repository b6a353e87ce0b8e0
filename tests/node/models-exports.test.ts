// The engine takes the operators of RealPLKSR's and MoSR's exports. ONNX Runtime, on the file itself, is the judge.
import assert from "node:assert/strict";
import { test } from "node:test";
import { EngineBackend } from "../../web/lib/worker/backends/engine/engine-backend.ts";
import { loadRuntime } from "../../web/lib/worker/backends/ort/runtime.ts";
import { JobMonitor } from "../../web/lib/worker/job/monitor.ts";
import { coreOnThisThread } from "../support/core.ts";
import * as blocks from "../support/exported-blocks.ts";
import { assertWithin, upscalePixels } from "../support/model-jobs.ts";
import { type OnnxBuilder, onnxFile } from "../support/onnx-builder.ts";
import { pattern } from "../support/pictures.ts";
import { withUpscaler } from "../support/upscaler.ts";

const core = await coreOnThisThread();
const ort = await loadRuntime("ort-wasm", 1);
// Its timer would keep this process alive.
ort.env.wasm.initTimeout = 0;
const size = { width: 37, height: 29 };
const input = Float32Array.from(
  { length: 3 * size.width * size.height },
  (_, index) => 0.5 + 0.5 * Math.sin(index ** 1.3),
);

const WIDTH = 12;
type Block = (net: OnnxBuilder, x: string, picture: string) => string;

const around = (block: Block, opset?: number) =>
  onnxFile(
    (net, picture) =>
      net.convolve(block(net, net.convolve(picture, 3, WIDTH, 3, blocks.padded(3)), picture), WIDTH, 3, 1),
    { opset },
  );

async function assertAgrees(onnx: Uint8Array): Promise<void> {
  const session = await ort.InferenceSession.create(onnx);
  const { y } = await session.run({ x: new ort.Tensor("float32", input, [1, 3, size.height, size.width]) });
  const expected = y!.data as Float32Array;

  using graph = core.readOnnx(onnx);
  const geometry = graph.geometry();
  const network = { key: "export", name: "export", graph, geometry, isKnown: true };
  const runner = await new EngineBackend(core).open(
    network,
    { tile: 0 },
    new JobMonitor(new AbortController().signal, () => {}),
  );
  using inference = new core.Inference(geometry, size, input, new Float32Array());
  await runner.run(inference);
  const actual = inference.output();
  assert.equal(actual.length, expected.length);
  const error = Math.max(...actual.map((value, index) => Math.abs(value - expected[index]!)));
  assert.ok(255 * error < 0.1, `${255 * error} levels off`);
}

const largeKernel =
  (exporter: "classic" | "dynamo", indices = [0, 1, 2, 3]): Block =>
  (net, x) =>
    blocks.assign(
      net,
      x,
      indices,
      net.convolve(blocks.channels(net, x, 0, 4), 4, 4, 9, blocks.padded(9)),
      exporter,
    );

const gated: Block = (net, x) => {
  const [gate, passing, filtered] = net.split(net.convolve(x, WIDTH, 2 * WIDTH, 3, blocks.padded(3)), [
    WIDTH,
    4,
    8,
  ]);
  const depthwise = net.op("Conv", [filtered!, net.random([8, 1, 7, 7], 0.2)], {
    group: 8,
    ...blocks.padded(7),
  });
  return net.op("Mul", [blocks.mish(net, gate!), net.op("Concat", [passing!, depthwise], { axis: 1 })]);
};

const sampled =
  (sampling?: blocks.Sampling): Block =>
  (net, x) =>
    blocks.dySample(net, x, WIDTH, sampling);

const TAKEN: Record<string, Block> = {
  "Mish from Softplus": blocks.mish,
  "a layer norm from means": (net, x) => blocks.layerNorm(net, x, WIDTH),
  "a mean of channels by itself": (net, x) => net.op("Sub", [x, net.op("ReduceMean", [x], { axes: [-3] })]),
  "a group norm": (net, x) => blocks.groupNorm(net, x, WIDTH, 4),
  "an instance norm": (net, x) =>
    net.op("InstanceNormalization", [x, net.random([WIDTH], 1), net.random([WIDTH], 1)]),
  "an assignment to channels, by the classic exporter": largeKernel("classic"),
  "an assignment to channels, by dynamo": largeKernel("dynamo"),
  "an assignment to the middle channels of an activation": (net, x, picture) =>
    largeKernel("classic", [5, 6, 7, 8])(net, net.op("Relu", [x]), picture),
  "reversed channels": (net, x) => blocks.channels(net, x, -1, -100, -1),
  "a split": gated,
  "channels repeated by Tile": (net, x, picture) =>
    net.op("Add", [x, blocks.repeatInterleave(net, picture, 4, "Tile")]),
  "channels repeated by Expand": (net, x, picture) =>
    net.op("Add", [x, blocks.repeatInterleave(net, picture, 4, "Expand")]),
  DySample: sampled(),
  "DySample at 3× in three groups": sampled({ factor: 3, groups: 3 }),
};

for (const [name, block] of Object.entries(TAKEN)) {
  test(`the engine runs ${name}`, () => assertAgrees(around(block)));
}

test("the engine runs GroupNormalization", () =>
  assertAgrees(
    around(
      (net, x) =>
        net.op("GroupNormalization", [x, net.random([WIDTH], 1), net.random([WIDTH], 1)], { num_groups: 3 }),
      21,
    ),
  ));

test("a layer norm from means becomes one layer", () => {
  using plain = core.readOnnx(around((_, x) => x));
  using normed = core.readOnnx(around(TAKEN["a layer norm from means"]!));
  assert.equal(normed.nodeCount(), plain.nodeCount() + 1);
});

const LEFT: Record<string, [operator: string, Block]> = {
  "Softplus by itself": ["Softplus", (net, x) => net.op("Softplus", [x])],
  "Mish's factor on another map": [
    "Softplus",
    (net, x) => net.op("Mul", [net.op("Relu", [x]), net.op("Tanh", [net.op("Softplus", [x])])]),
  ],
  "a root of what may be negative": ["Sqrt", (net, x) => net.op("Sqrt", [x])],
  "another power": ["Pow", (net, x) => blocks.layerNorm(net, x, WIDTH, 4)],
  "an assignment to scattered channels": ["ScatterND", largeKernel("dynamo", [0, 1, 2, 5])],
  "a grid of pixels' corners": ["Add", sampled({ centre: 0 })],
  "a grid for the size that the export was traced at": ["GridSample", sampled({ sides: [32, 32] })],
  "sampling with aligned corners": ["GridSample", sampled({ attributes: { align_corners: 1 } })],
  "sampling with zeros around the map": ["GridSample", sampled({ attributes: { padding_mode: "zeros" } })],
  "sampling of the nearest pixel": ["GridSample", sampled({ attributes: { mode: "nearest" } })],
};

for (const [name, [operator, block]] of Object.entries(LEFT)) {
  test(`${name} is left to ONNX Runtime`, () => {
    assert.throws(() => core.readOnnx(around(block)), {
      code: "unsupported-model",
      message: RegExp(`"${operator}"`),
    });
  });
}

test("an export with a group norm and DySample runs on the engine, and gives one picture at any tile size", async () => {
  const onnx = onnxFile((net, picture) => {
    let x = net.convolve(picture, 3, WIDTH, 3, blocks.padded(3));
    x = blocks.groupNorm(net, largeKernel("dynamo")(net, blocks.mish(net, x), picture), WIDTH, 4);
    const detail = net.convolve(blocks.dySample(net, x, WIDTH), WIDTH, 3, 1);
    return net.op("Add", [net.op("Mul", [detail, net.reals([0.05], [])]), net.enlarge(picture, 2)]);
  });
  await withUpscaler({}, async (upscaler) => {
    const [whole, tiled] = await Promise.all(
      [0, 32].map((tile) =>
        upscalePixels(upscaler, pattern(90, 70), { model: { onnx }, ...(tile && { tile }) }),
      ),
    );
    assert.equal(whole!.backend, "engine");
    assertWithin(1, tiled!.pixels, whole!.pixels);
  });
});
