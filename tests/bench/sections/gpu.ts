// Our WebGPU kernels against ONNX Runtime's and the engine, on Dawn in this process and whatever adapter it finds.
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { setAssetUrls } from "../../../web/lib/worker/assets.ts";
import { inputSize, type LoadedNetwork } from "../../../web/lib/worker/backends/backend.ts";
import { Background } from "../../../web/lib/worker/backends/dispatch/background.ts";
import { GpuSetup } from "../../../web/lib/worker/backends/dispatch/gpu-setup.ts";
import { testTile } from "../../../web/lib/worker/backends/planes.ts";
import { BLOCK_NAMES } from "../../../web/lib/worker/backends/webgpu/kernels.ts";
import type { DispatchTime } from "../../../web/lib/worker/backends/webgpu/timing.ts";
import { loadCore } from "../../../web/lib/worker/core/load-core.ts";
import { distFolder } from "../../support/data.ts";
import { quietMonitor, workerParts } from "../../support/worker-parts.ts";
import { nodeModels, paintingOf } from "../node-inputs.ts";
import type { Row, Table } from "../report.ts";
import { inTurns, median, ratio } from "../turns.ts";

/** In Node the library loads ONNX Runtime's build for the CPU. */
const assetUrl = (name: string) =>
  pathToFileURL(join(distFolder, "lib", name === "ort-node.js" ? "ort-webgpu.js" : name)).href;

function byKernel(times: DispatchTime[]): Row[] {
  const rows = new Map<string, Row & { ms: number; work: number }>();
  for (const { step, kernel, milliseconds, multiplyAdds = 0, multiplyAddsPerLoad = "" } of times) {
    const layer = multiplyAdds > 0 || kernel === "attend" ? `${step}: ${kernel}` : kernel;
    const row = rows.get(layer) ?? { layer, ms: 0, work: 0, "multiply-adds a load": multiplyAddsPerLoad };
    rows.set(layer, { ...row, ms: row.ms + milliseconds, work: row.work + multiplyAdds });
  }
  return [...rows.values()].map(({ work, ...row }) => ({
    ...row,
    "GFLOP/s": work ? (2 * work) / row.ms / 1e6 : "",
  }));
}

export async function gpu({ rounds }: { rounds: number }): Promise<Table[]> {
  const dawn = await import("webgpu");
  Object.assign(globalThis, dawn.globals);
  Object.defineProperty(globalThis, "navigator", { value: { gpu: dawn.create([]), userAgent: "" } });
  // Dawn takes no view of shared memory, which is what ONNX Runtime uploads from. A browser copies it too.
  const { writeBuffer } = GPUQueue.prototype;
  GPUQueue.prototype.writeBuffer = function (buffer, offset, data: Uint8Array, ...range) {
    return writeBuffer.call(
      this,
      buffer,
      offset,
      data.buffer instanceof ArrayBuffer ? data : data.slice(),
      ...range,
    );
  };
  setAssetUrls(new Proxy({}, { get: (_, name) => assetUrl(String(name)) }));
  const core = await loadCore(Math.min(availableParallelism(), 16));
  const parts = workerParts(core);
  const executor = await (await import(assetUrl("webgpu.js"))).GpuExecutor.start(core, {});
  const { name, isSoftware } = executor.adapter;
  const on = `${name}${isSoftware ? " (software)" : ""}`;
  const [width, height] = isSoftware ? [128, 96] : [1920, 1080];
  const picture = await paintingOf(width, height);

  const tileOf = ({ geometry }: LoadedNetwork) => {
    const planes = testTile(geometry.channels, inputSize(geometry, isSoftware ? 48 : 192));
    return new core.Inference(geometry, planes, planes.values, new Float32Array(geometry.gateChannels));
  };
  const jobs: Row[] = [];
  const blocks: Row[] = [];
  const layers: Table[] = [];
  for (const [label, model] of Object.entries(nodeModels())) {
    const timeOn = (backend) => async () => {
      const start = performance.now();
      const result = await parts.upscale(picture, { model, backend, noise: -1 });
      if (result.backend !== backend) throw new Error(`${label}: ${result.notices[0]?.message}`);
      return performance.now() - start;
    };
    const contenders = { ours: timeOn("webgpu"), ort: timeOn("ort-webgpu"), engine: timeOn("engine") };
    await inTurns(1, contenders);
    const runs = await inTurns(Math.min(rounds, 3), contenders);
    const network = await parts.networkOf({ model });
    const setup = new GpuSetup(parts.backends.webgpu, core, new Background(), parts.store);
    await setup.require(parts.backends.engine, network);
    const { options } = setup.validFor(network)!;
    jobs.push({
      model: label,
      maps: options.float16 ? "float16" : "float32",
      block: options.tuning!,
      "webgpu ms": median(runs.ours),
      "gain over ort-webgpu": ratio(runs.ort, runs.ours),
      "gain over the engine": ratio(runs.engine, runs.ours),
    });

    const tile = tileOf(network);
    const profiles: Record<string, DispatchTime[]> = {};
    for (const tuning of [...BLOCK_NAMES, ...BLOCK_NAMES]) {
      profiles[tuning] = await executor.profile(network, { ...options, tuning }, tile, quietMonitor());
    }
    tile[Symbol.dispose]();
    const total = (times: DispatchTime[]) => times.reduce((sum, { milliseconds }) => sum + milliseconds, 0);
    blocks.push({
      model: label,
      ...Object.fromEntries(BLOCK_NAMES.map((block) => [block, total(profiles[block]!)])),
    });
    layers.push({
      title: `${label} by layer on ${on}, each timed alone`,
      rows: byKernel(profiles[options.tuning!]!),
    });
  }
  executor.close();
  return [
    ...layers,
    { title: `One tile's kernels by block on ${on}, in ms`, rows: blocks },
    { title: `Jobs of ${width}×${height} at 2× on ${on}`, rows: jobs },
  ];
}
