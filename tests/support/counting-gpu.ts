// A GPU that takes no time: it has the core write each tile's programs, counts them, and runs none.
import type { RunnerOptions } from "../../web/lib/worker/backends/backend.ts";
import { createBackends } from "../../web/lib/worker/backends/dispatch/registry.ts";
import { jobCapacity } from "../../web/lib/worker/backends/webgpu/capacity.ts";
import { allowanceOf } from "../../web/lib/worker/backends/webgpu/kernels.ts";
import type { Core, Inference } from "../../web/lib/worker/core/core.ts";
import { workerParts } from "./worker-parts.ts";

/** These only move values. Their `work` stands for their time. */
const COPIES = ["input", "load", "store", "storePacked", "take", "leave"];

/** A status of 0, and then words that are small floats and noisy pixels alike. */
const NOISE = Float32Array.from({ length: 1 << 23 }, (_, index) => (index % 97) / 100);

/** `downloadFor` makes up what a program of so many words reads back. */
export function countingWorker(
  core: Core,
  variant: Partial<RunnerOptions>,
  downloadFor = (words: number, _inference: Inference) => NOISE.subarray(0, words),
) {
  const real = createBackends(core, {});
  const counts = { multiplyAdds: 0, bytesRead: 0, mostUploadBytes: 0 };
  const capacity = jobCapacity();
  const allowance = { ...allowanceOf(variant), capacity, haloOwner: 0 };
  const ring = new core.GpuStripRing(capacity.strips);
  const adapter = { name: "None", identity: "none", isSoftware: true, hasFloat16: false };
  // Test tiles stay black on both devices, which passes the validation.
  const idle = async ({ geometry }) => ({ geometry, run: async () => {} });
  const lowered = new Map();
  async function open({ key, graph, geometry }, { isTest }) {
    if (isTest) return idle({ geometry });
    if (!lowered.has(key)) lowered.set(key, new core.GpuNetwork(graph, false));
    const kernels = lowered.get(key).kernels();
    async function run(inference: Inference) {
      using tile = new core.GpuTileRun(lowered.get(key), inference, ring, allowance);
      while (tile.progress() < 1) {
        const { dispatches, downloadFloats, upload } = tile.next(Number.POSITIVE_INFINITY);
        for (const { kernel, work } of dispatches)
          counts.multiplyAdds += COPIES.includes(kernels[kernel].name) ? 0 : work;
        counts.bytesRead += 4 * downloadFloats;
        counts.mostUploadBytes = Math.max(counts.mostUploadBytes, upload.length);
        tile.accept(downloadFor(downloadFloats, inference));
      }
    }
    return { geometry, run };
  }
  const webgpu = { ...real.webgpu, start: async () => ({ adapter, kernelsVersion: "" }), open };
  return {
    ...workerParts(core, { ...real, engine: { ...real.engine, open: idle }, webgpu } as never),
    counts,
  };
}
