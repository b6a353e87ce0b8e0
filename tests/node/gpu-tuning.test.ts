// Tuning, validating in parts and overflows, with the real WebGPU back end on lavapipe.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { ALL_SECTIONS, type Tuning } from "../../web/lib/worker/backends/backend.ts";
import { createBackends } from "../../web/lib/worker/backends/dispatch/registry.ts";
import { jobCapacity } from "../../web/lib/worker/backends/webgpu/capacity.ts";
import type { PipelineSpec } from "../../web/lib/worker/backends/webgpu/device.ts";
import { Gpu } from "../../web/lib/worker/backends/webgpu/gpu.ts";
import { CANDIDATES } from "../../web/lib/worker/backends/webgpu/kernels.ts";
import { tune } from "../../web/lib/worker/backends/webgpu/tuner.ts";
import { coreOnThisThread } from "../support/core.ts";
import { testModel } from "../support/data.ts";
import { dawnProcesses, useLavapipe } from "../support/lavapipe.ts";
import { onnxFile } from "../support/onnx-builder.ts";
import { decode, draw, encodePng, inkLines, maxDifference, type Pixels } from "../support/pictures.ts";
import { bytesOf } from "../support/upscaler.ts";
import { quietMonitor, workerParts } from "../support/worker-parts.ts";

const needs = await useLavapipe();
const core = await coreOnThisThread();
const real = createBackends(core, {});
// Dawn's process would keep this one alive.
after(() => {
  for (const id of dawnProcesses()) process.kill(id, "SIGKILL");
});

/** A worker that takes lavapipe for hardware, and gets `tuning` in place of timings. */
function tunedWorker(tuning: Tuning) {
  const opened: { float16: boolean; float16Sections: number; tuning?: Tuning }[] = [];
  const webgpu = {
    ...real.webgpu,
    tune: async () => tuning,
    async start(network) {
      const started = await real.webgpu.start(network);
      return { ...started, adapter: { ...started.adapter, isSoftware: false } };
    },
    async open(network, options, context) {
      if (!options.isTest) opened.push(options);
      return real.webgpu.open(network, options, context);
    },
  };
  const parts = workerParts(core, { ...real, webgpu } as never);
  return {
    ...parts,
    opened,
    async waitForTuning(options) {
      await parts.prepare({ ...options, backend: "webgpu" });
      while (![...parts.stored.values()].some((profile) => profile.tuning)) await sleep(100);
    },
    async assertAsEngine(picture: Pixels, options) {
      const file = await encodePng(picture);
      const [result, expected] = [
        await parts.upscale(file, { ...options, backend: "webgpu" }),
        await parts.upscale(file, { ...options, backend: "engine" }),
      ];
      assert.equal(result.backend, "webgpu", result.whyNoGpu);
      assert.ok(
        maxDifference(await decode(await bytesOf(result)), await decode(await bytesOf(expected))) <= 1,
      );
    },
  };
}

const bitsIn = (mask: number) => mask.toString(2).replaceAll("0", "").length;
const ALL_WAYS = { float32: { winograd: "4x16" }, float16: { wide: "4x16", filter: "4x16", linear: "4x16" } };

test("the tuner runs on a real device, and names known candidates", needs, async () => {
  const parts = workerParts(core, real);
  const network = await parts.networkOf({ model: "lite" });
  const side = 16 + 2 * network.geometry.context;
  using tile = new core.Inference(
    network.geometry,
    { width: side, height: side },
    new Float32Array(3 * side * side),
    new Float32Array(),
  );
  const tuning = await real.webgpu.tune(network, { tile: 0, isTest: true }, tile, quietMonitor());
  assert.ok(Object.keys(tuning.float32).length > 0);
  for (const name of [...Object.values(tuning.float32), ...Object.values(tuning.float16)])
    assert.ok(name in CANDIDATES, name);
});

/** Tunes upconv_7 on a made-up device, where a dispatch takes its work times the cost that `costs` has for its kernel. */
async function tuneWith(costs: (spec: PipelineSpec) => number) {
  const { key, graph, geometry } = await workerParts(core).networkOf({ model: "upconv7-art" });
  const specs: PipelineSpec[] = [];
  const device = {
    reserve: async () => {},
    store: async () => {},
    async compile(spec) {
      if (Number.isNaN(costs(spec))) throw new Error("it does not compile");
      return specs.push(spec) - 1;
    },
    submit: async ({ commands }) => ({
      milliseconds: commands.map(({ pipeline, work }) => 1e-6 * work * costs(specs[pipeline]!)),
    }),
  };
  const gpu = new Gpu(core, device as never, { hasFloat16: true, hasSubgroups: true } as never);
  await gpu.reserve(jobCapacity());
  using tile = new core.Inference(
    geometry,
    { width: 64, height: 64 },
    new Float32Array(3 * 64 * 64),
    new Float32Array(),
  );
  const tuning = await tune(
    gpu,
    await gpu.store({ key, graph } as never),
    tile,
    new AbortController().signal,
  );
  assert.equal(gpu.isClosed, false);
  return tuning;
}

test("each kind of layer gets its fastest candidate, of those that compile", {
  skip: testModel("waifu2x").skip,
}, async () => {
  const slowWinograd = ({ constants, entryPoint }: PipelineSpec) =>
    constants.IN_SCRATCH ? 9 : entryPoint === "convolveTiled" ? 0.5 : 1;
  assert.deepEqual(await tuneWith(slowWinograd), {
    float32: { wide: "tiled", filter: "tiled" },
    float16: {},
  });
  const brokenSubgroups = ({ shader, constants }: PipelineSpec) =>
    shader.subgroups ? Number.NaN : constants.ROWS === 8 && constants.SLICES! <= 2 ? 0.9 : 1;
  assert.deepEqual(await tuneWith(brokenSubgroups), {
    float32: { wide: "8x8", winograd: "8x8", filter: "8x8" },
    float16: {},
  });
  assert.deepEqual((await tuneWith(({ shader }) => (shader.float16Products ? 0.1 : 1))).float16, {
    wide: "4x16",
    filter: "4x16",
  });
});

for (const [model, folder] of [
  ["cunet", "waifu2x"],
  ["cugan", "realcugan"],
] as const) {
  test(`${model} takes Winograd, and float16 products in the sections where they are close enough`, {
    skip: needs.skip || testModel(folder).skip,
  }, async (t) => {
    const own = tunedWorker(ALL_WAYS);
    await own.waitForTuning({ model });
    await own.assertAsEngine(inkLines(56, 32), { model, tile: 32 });
    const { float16, float16Sections, tuning } = own.opened.at(-1)!;
    t.diagnostic(`float16 maps: ${float16}; sections: ${float16Sections.toString(2)}`);
    assert.deepEqual(tuning, ALL_WAYS);
    assert.ok(bitsIn(float16Sections) > 0 && float16Sections !== ALL_SECTIONS, `${float16Sections}`);
  });
}

/** It makes a million of any 5×5 pixels of pure red, which no test tile has, and divides that away again. */
const overflowsOnRed = () =>
  onnxFile((net, input) => {
    const redness = net.reals(
      [1, -1, -1].flatMap((sign) => Array(25).fill(sign / 25)),
      [1, 3, 5, 5],
    );
    let value = net.op("Relu", [net.op("Conv", [input, redness, net.reals([-0.9])], { pads: [2, 2, 2, 2] })]);
    value = net.op("Relu", [net.op("Conv", [value, net.reals([1e7], [1, 1, 1, 1])])]);
    value = net.op("Conv", [value, net.reals([-1e-7, 1e-7, 1e-7], [3, 1, 1, 1])]);
    return net.enlarge(net.op("Add", [value, input]), 2);
  });

test("after an overflow in float16, the job goes on in float32 on the GPU", needs, async () => {
  const own = tunedWorker({ float32: {}, float16: {} });
  const model = { onnx: overflowsOnRed() };
  await own.waitForTuning({ model });
  own.opened.length = 0;
  await own.assertAsEngine(
    draw(60, 20, (x, y) => (x > 30 ? [255, 0, 0] : [3 * x, 9 * y, 90])),
    { model, tile: 10 },
  );
  assert.deepEqual(
    own.opened.map(({ float16 }) => float16),
    [true, false],
  );
});
