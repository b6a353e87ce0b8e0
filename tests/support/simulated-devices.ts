// A CPU and a GPU that compute nothing, and take their time on a virtual clock.
import { mock } from "node:test";
import { setImmediate as nextTurn } from "node:timers/promises";
import { unlessAborted } from "../../web/lib/api/abort.ts";
import { createBackends } from "../../web/lib/worker/backends/dispatch/registry.ts";
import type { Core, Inference } from "../../web/lib/worker/core/core.ts";
import { JobMonitor } from "../../web/lib/worker/job/monitor.ts";
import { workerParts } from "./worker-parts.ts";

const STEP_MILLISECONDS = 2;
let clock = 0;
mock.method(performance, "now", () => clock);
mock.timers.enable({ apis: ["setTimeout", "setInterval"] });

/** Moves the clock until `work` settles. All that is ready runs between two steps, so only devices take time. */
export async function onVirtualClock<T>(work: Promise<T>): Promise<T> {
  let hasEnded = false;
  void Promise.allSettled([work]).then(() => (hasEnded = true));
  while (!hasEnded) {
    await nextTurn();
    if (waiting === 0) continue;
    clock += STEP_MILLISECONDS;
    mock.timers.tick(STEP_MILLISECONDS);
  }
  return work;
}

let waiting = 0;
function wait(milliseconds: number, signal?: AbortSignal): Promise<void> {
  signal?.throwIfAborted();
  waiting++;
  const time = new Promise<void>((resolve) => setTimeout(resolve, milliseconds));
  return (signal ? unlessAborted(time, signal) : time).finally(() => waiting--);
}

export const pass = (milliseconds: number) => onVirtualClock(wait(milliseconds));

class InstantMonitor extends JobMonitor {
  override async yield(): Promise<void> {
    this.signal.throwIfAborted();
  }
}

export interface Machine {
  /** As a multiple of the CPU's. A test may change it. */
  gpuSpeed: number;
  /** The milliseconds that the GPU takes to compile a network. */
  compiling?: number;
  isSoftware?: boolean;
  isCached?: boolean;
  adapterName?: string;
  kernelsVersion?: string;
  /** Comes before each of the GPU's runs, and may throw. */
  onGpuRun?(inference: Inference, isTest: boolean): void;
}

/** Output pixels a millisecond: about cunet's on two cores. */
const CPU_SPEED = 400;
/** The output columns that a tile computes again, where its left-hand neighbour ran on the other device. As cunet's. */
const CONTEXT_COLUMNS = 36;

export function simulatedWorker(core: Core, machine: Machine, stored = new Map()) {
  const real = createBackends(core, {});
  /** Of the job's own tiles, in the order of their ends. */
  let log: { device: string; row: number; column: number; pixels: number; end: number }[] = [];
  /** When the job first ran anything. Loading takes real time, in which the clock may move for other work. */
  let start: number | undefined;
  const counts = { gpuStarts: 0, gpuRuns: 0 };

  function opener(device: "cpu" | "gpu", speed: () => number) {
    let [queue, last] = [Promise.resolve(), ""];
    return ({ geometry }, { isTest }, { signal }) => ({
      geometry,
      run(inference: Inference) {
        const { grid, row, column } = inference.place();
        const pixels = inference.outputPixels();
        start ??= clock;
        const run = async () => {
          if (device === "gpu") {
            counts.gpuRuns++;
            machine.onGpuRun?.(inference, !!isTest);
          }
          const lacksHalo = column > 0 && last !== [grid, row, column - 1].join();
          if (grid > 0) last = [grid, row, column].join();
          const again = lacksHalo ? CONTEXT_COLUMNS * geometry.scale * inference.size().height : 0;
          await wait((pixels + again) / speed(), signal);
          if (grid > 0) log.push({ device, row, column, pixels, end: clock });
        };
        const result = queue.then(run);
        queue = result.catch(() => undefined);
        return result;
      },
    });
  }

  const [onCpu, onGpu] = [opener("cpu", () => CPU_SPEED), opener("gpu", () => machine.gpuSpeed * CPU_SPEED)];
  const { adapterName: name = "Acme", isSoftware = false, isCached = true, kernelsVersion = "1" } = machine;
  const adapter = { name, identity: name, isSoftware, hasFloat16: false };
  let compiled: Promise<void> | undefined;
  const engine = {
    ...real.engine,
    open: async (network, options, context) => onCpu(network, options, context),
  };
  const webgpu = {
    ...real.webgpu,
    isCached,
    findAdapter: () => wait(20).then(() => adapter),
    async start() {
      counts.gpuStarts++;
      return { adapter, kernelsVersion };
    },
    async open(network, options, context) {
      compiled ??= wait(machine.compiling ?? 0);
      await compiled;
      return onGpu(network, options, context);
    },
  };
  const parts = workerParts(core, { ...real, engine, webgpu } as never, stored);
  const monitor = (signal = new AbortController().signal) => new InstantMonitor(signal, () => {});

  return {
    stored,
    counts,
    prepare: () => onVirtualClock(parts.prepare({ model: "lite" }, monitor())),
    async upscale(picture: Uint8Array<ArrayBuffer>, options = {}, signal?: AbortSignal) {
      log = [];
      start = undefined;
      const result = await onVirtualClock(
        parts.upscale(picture, { model: "lite", ...options }, monitor(signal)),
      );
      const pixels = log.reduce((sum, tile) => sum + tile.pixels, 0);
      return {
        ...result,
        tiles: log,
        gpuShare: log.filter(({ device }) => device === "gpu").length / log.length,
        /** Its time against the CPU's alone. */
        ofCpuTime: ((log.at(-1)!.end - start!) * CPU_SPEED) / pixels,
      };
    },
  };
}
