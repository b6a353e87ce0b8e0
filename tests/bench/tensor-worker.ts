// Times one bare tensor through a network: on the engine, or on stock ONNX Runtime Web with the same weights.

import type { BuildName, EngineStatistics } from "../../web/lib/api/types.ts";
import { setAssetUrls } from "../../web/lib/worker/assets.ts";
import { EngineBackend } from "../../web/lib/worker/backends/engine/engine-backend.ts";
import { writeOnnx } from "../../web/lib/worker/backends/ort/onnx-writer.ts";
import { loadRuntime } from "../../web/lib/worker/backends/ort/runtime.ts";
import { loadCore } from "../../web/lib/worker/core/load-core.ts";
import { JobMonitor } from "../../web/lib/worker/job/monitor.ts";
import { keepNestedWorkers } from "../../web/lib/worker/keep-workers.ts";

export interface Contender {
  on: BuildName | "ort";
  threads: number;
  /** The ncnn files' path under the models folder, without the extension. */
  network: string;
  library: string;
}

export interface Timed {
  milliseconds: number;
  /** A few values of the output, to show that both sides compute the same. */
  probe: number[];
  layers: EngineStatistics["layers"];
}

const SIDE = 256;
const input = Float32Array.from({ length: 3 * SIDE * SIDE }, (_, index) => 0.5 + 0.4 * Math.sin(index / 9));

async function load({ on, threads, network, library }: Contender) {
  setAssetUrls(new Proxy({}, { get: (_, name) => new URL(library + String(name), location.href).href }));
  const core = await loadCore(on === "ort" ? 1 : threads, { build: on === "ort" ? "simd" : on });
  const read = async (type: string) =>
    new Uint8Array(await (await fetch(`/models/${network}.${type}`)).arrayBuffer());
  const graph = core.readNcnn(await read("param"), await read("bin"));

  if (on === "ort") {
    const ort = await loadRuntime("ort-wasm", threads);
    const session = await ort.InferenceSession.create(
      await writeOnnx(graph, { frozenGates: false, float16: false }),
      {
        executionProviders: ["wasm"],
        graphOptimizationLevel: "all",
        freeDimensionOverrides: { height: SIDE, width: SIDE },
      },
    );
    const feeds = { input: new ort.Tensor("float32", input, [1, 3, SIDE, SIDE]) };
    return { run: async () => (await session.run(feeds)).output!.data as Float32Array, layers: () => [] };
  }
  const backend = new EngineBackend(core);
  const loaded = { key: network, name: network, graph, geometry: graph.geometry(), isKnown: true };
  const runner = await backend.open(
    loaded,
    { tile: 0 },
    new JobMonitor(new AbortController().signal, () => {}),
  );
  return {
    async run() {
      const inference = new core.Inference(
        loaded.geometry,
        { width: SIDE, height: SIDE },
        input,
        new Float32Array(),
      );
      await runner.run(inference);
      const output = inference.output();
      inference.delete();
      return output;
    },
    layers: () => backend.statistics().layers,
  };
}

keepNestedWorkers();
let loading: ReturnType<typeof load> | undefined;

addEventListener("message", async ({ data }: MessageEvent<Contender>) => {
  try {
    loading ??= load(data);
    const { run, layers } = await loading;
    const start = performance.now();
    const output = await run();
    const milliseconds = performance.now() - start;
    postMessage({
      milliseconds,
      probe: [...output.filter((_, index) => index % 4999 === 0)],
      layers: layers(),
    });
  } catch (error) {
    postMessage(String(error));
  }
});
