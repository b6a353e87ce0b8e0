import type { Backend, Control, LoadedNetwork, Runner } from "../backend.ts";
import type { Geometry, Job, Request } from "../core.ts";
import { messageOf } from "../errors.ts";
import type { BackendName } from "../types.ts";
import type { Gpu } from "./gpu.ts";
import type { GpuTrials } from "./gpu-trials.ts";
import { fixedSize, runTile, type Shapes, tileGeometry } from "./tiles.ts";

type TileRun = (request: Request, job: Job) => Promise<Float32Array>;

/** Runs one job on the GPU, and the rest of it on the CPU from the first failure on. */
export class WebGpuBackend implements Backend {
  name: BackendName = "ort-webgpu";
  readonly #gpu: () => Promise<Gpu>;
  readonly #trials: GpuTrials;
  readonly #cpuFor: (network: LoadedNetwork) => Backend;
  readonly #shapes: Shapes;

  constructor(
    gpu: () => Promise<Gpu>,
    trials: GpuTrials,
    cpuFor: (network: LoadedNetwork) => Backend,
    shapes: Shapes,
  ) {
    this.#gpu = gpu;
    this.#trials = trials;
    this.#cpuFor = cpuFor;
    this.#shapes = shapes;
  }

  async open(network: LoadedNetwork, tile: number, control: Control): Promise<Runner> {
    const geometry = tileGeometry(network, tile, this.#shapes);
    const cpu = this.#cpuFor(network);
    const attempt = async <T>(work: () => Promise<T>): Promise<T | undefined> => {
      if (this.name !== "ort-webgpu") return undefined;
      try {
        return await work();
      } catch (error) {
        control.signal.throwIfAborted();
        this.name = cpu.name;
        const message = `WebGPU failed (${messageOf(error)}), so the work was done on the CPU.`;
        control.notify({ code: "gpu-fallback", message });
        return undefined;
      }
    };

    const onGpu = await attempt(() => this.#openOnGpu(network, geometry, control));
    if (!onGpu) return cpu.open(network, tile, control);
    return {
      geometry,
      run: async (request, job, report) => {
        const output = await attempt(() => onGpu(request, job));
        if (output) return job.setOutput(output);
        await (await cpu.open(network, tile, control)).run(request, job, report);
      },
    };
  }

  async #openOnGpu(network: LoadedNetwork, geometry: Geometry, control: Control): Promise<TileRun> {
    const gpu = await this.#gpu();
    const precision = await this.#trials.precision(gpu, network, control);
    if (precision === "wrong") throw new Error("its result for a test tile is not the CPU's");
    const variant = { size: fixedSize(geometry), float16: precision === "float16" };
    return async (request, job) => {
      const output = await gpu.use(network, variant, control, (session) =>
        runTile(session, network, request, job),
      );
      if (!output.every(Number.isFinite)) throw new Error("its numbers overflowed");
      return output;
    };
  }
}
