// Our WebGPU kernels against ONNX Runtime's and the engine, on Dawn in this process and whatever adapter it finds.
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { setAssetUrls } from "../../../web/lib/worker/assets.ts";
import type { Adapter } from "../../../web/lib/worker/backends/adapter.ts";
import {
  ALL_SECTIONS,
  inputSize,
  type LoadedNetwork,
  type RunnerOptions,
} from "../../../web/lib/worker/backends/backend.ts";
import { Background } from "../../../web/lib/worker/backends/dispatch/background.ts";
import { GpuSetup } from "../../../web/lib/worker/backends/dispatch/gpu-setup.ts";
import { testTile } from "../../../web/lib/worker/backends/planes.ts";
import { CANDIDATES, FLOAT16_CANDIDATES } from "../../../web/lib/worker/backends/webgpu/kernels.ts";
import type { DispatchTime } from "../../../web/lib/worker/backends/webgpu/timing.ts";
import { loadCore } from "../../../web/lib/worker/core/load-core.ts";
import { distFolder } from "../../support/data.ts";
import { workerParts } from "../../support/worker-parts.ts";
import { nodeModels, paintingOf } from "../node-inputs.ts";
import type { Row, Table } from "../report.ts";
import { inTurns, median, ratio } from "../turns.ts";

/** In Node the library loads ONNX Runtime's build for the CPU. */
const assetUrl = (name: string) =>
  pathToFileURL(join(distFolder, "lib", name === "ort-node.js" ? "ort-webgpu.js" : name)).href;

const MOST_TUNING_SECONDS = 60;

const everyKind = (name: string) => ({ wide: name, filter: name, linear: name });
const isUsable = (name: string, { hasSubgroups }: Adapter) =>
  CANDIDATES[name]!.sharing !== "subgroup" || hasSubgroups;

/** How a whole network runs with one candidate, where the adapter can. */
const WAYS: Record<string, (name: string, adapter: Adapter) => Partial<RunnerOptions> | undefined> = {
  direct: (name, adapter) =>
    isUsable(name, adapter) ? { tuning: { float32: everyKind(name), float16: {} } } : undefined,
  Winograd: (name, adapter) =>
    isUsable(name, adapter)
      ? { tuning: { float32: { ...everyKind(name), winograd: name }, float16: {} } }
      : undefined,
  float16: (name, { hasFloat16 }) =>
    hasFloat16 && FLOAT16_CANDIDATES.includes(name)
      ? { float16Sections: ALL_SECTIONS, tuning: { float32: {}, float16: everyKind(name) } }
      : undefined,
};

function byKernel(times: DispatchTime[]): Row[] {
  const rows = new Map<string, Row & { ms: number; work: number }>();
  for (const { step, kernel, milliseconds, multiplyAdds = 0 } of times) {
    const layer = multiplyAdds > 0 || kernel === "windowAttention" ? `${step}: ${kernel}` : kernel;
    const row = rows.get(layer) ?? { layer, ms: 0, work: 0 };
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
  const countTuned = () => [...parts.stored.values()].filter(({ tuning }) => tuning).length;
  const jobs: Row[] = [];
  const candidates: Row[] = [];
  const layers: Table[] = [];
  for (const [label, model] of Object.entries(nodeModels())) {
    const timeOn = (backend) => async () => {
      const start = performance.now();
      const result = await parts.upscale(picture, { model, backend, noise: -1 });
      if (result.backend !== backend) throw new Error(`${label}: ${result.notices[0]?.message}`);
      return performance.now() - start;
    };
    const contenders = { ours: timeOn("webgpu"), ort: timeOn("ort-webgpu"), engine: timeOn("engine") };
    const network = await parts.networkOf({ model });
    // The first job starts the tuning, which the timed ones should have behind them.
    const tunedBefore = countTuned();
    await inTurns(1, contenders);
    for (
      let second = 0;
      !isSoftware && countTuned() === tunedBefore && second < MOST_TUNING_SECONDS;
      second++
    )
      await setTimeout(1000);
    const runs = await inTurns(Math.min(rounds, 3), contenders);
    const setup = new GpuSetup(parts.backends.webgpu, core, new Background(), parts.store);
    await setup.require(parts.backends.engine, network);
    const { options } = setup.validFor(network)!;
    jobs.push({
      model: label,
      maps: options.float16 ? "float16" : "float32",
      "sections in float16": options.float16Sections.toString(2).replaceAll("0", "").length,
      kernels: options.tuning ? JSON.stringify(options.tuning).replaceAll('"', "") : "default",
      "webgpu ms": median(runs.ours),
      "gain over ort-webgpu": ratio(runs.ort, runs.ours),
      "gain over the engine": ratio(runs.engine, runs.ours),
    });

    using tile = tileOf(network);
    // Some drivers finish compiling at the first dispatch, so the second run counts.
    const timeTile = async (own: Partial<RunnerOptions>): Promise<DispatchTime[]> => {
      await executor.timeEachDispatch(network, own, tile);
      return executor.timeEachDispatch(network, own, tile);
    };
    layers.push({
      title: `${label} by layer on ${on}, each timed alone`,
      rows: byKernel(await timeTile(options)),
    });
    if (isSoftware) continue;
    for (const [way, variantWith] of Object.entries(WAYS)) {
      const row: Row = { model: label, way };
      for (const name of Object.keys(CANDIDATES)) {
        const variant = variantWith(name, executor.adapter);
        const times = variant && (await timeTile({ float16: options.float16, ...variant }));
        row[name] = times?.reduce((sum, { milliseconds }) => sum + milliseconds, 0) ?? "";
      }
      candidates.push(row);
    }
  }
  executor.close();
  return [
    ...layers,
    ...(isSoftware ? [] : [{ title: `One tile's kernels by candidate on ${on}, in ms`, rows: candidates }]),
    { title: `Jobs of ${width}×${height} at 2× on ${on}`, rows: jobs },
  ];
}
