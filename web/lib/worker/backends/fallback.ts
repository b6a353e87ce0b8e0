import { messageOf } from "../../api/errors.ts";
import type { BackendName } from "../../api/types.ts";
import type { JobContext } from "../context.ts";
import type { Abilities } from "../core/core.ts";
import type { Backend, Executor, LoadedNetwork, Runner, RunnerOptions } from "./backend.ts";
import type { GpuTrials } from "./gpu-trials.ts";

/** Runs one job on the GPU, and the rest of it on the CPU from the first failure on. */
export class GpuWithFallback implements Executor {
  readonly abilities: Abilities;
  readonly inFlight: number;
  readonly #gpu: Backend;
  readonly #cpu: Backend;
  readonly #trials: GpuTrials;
  #hasFailed = false;

  constructor(gpu: Backend, cpu: Backend, trials: GpuTrials) {
    this.#gpu = gpu;
    this.#cpu = cpu;
    this.#trials = trials;
    this.inFlight = gpu.inFlight;
    this.abilities = {
      gates: gpu.abilities.gates && cpu.abilities.gates,
      // What one has left for the next tile is of no use to the other.
      handover: false,
      flatAreas: gpu.abilities.flatAreas,
    };
  }

  get name(): BackendName {
    return (this.#hasFailed ? this.#cpu : this.#gpu).name;
  }

  async open(network: LoadedNetwork, options: RunnerOptions, context: JobContext): Promise<Runner> {
    const onGpu = await this.#attempt(context, async () => {
      const precision = await this.#trials.precision({ gpu: this.#gpu, cpu: this.#cpu }, network, context);
      if (precision === "wrong") throw new Error("its result for a test tile is not the CPU's");
      return this.#gpu.open(network, { ...options, float16: precision === "float16" }, context);
    });
    if (!onGpu) return this.#cpu.open(network, options, context);
    return {
      geometry: onGpu.geometry,
      run: async (inference, report) => {
        const isDone = await this.#attempt(context, async () => {
          await onGpu.run(inference, report);
          if (!inference.output().every(Number.isFinite)) throw new Error("its numbers overflowed");
          return true;
        });
        if (!isDone) await (await this.#cpu.open(network, options, context)).run(inference, report);
      },
    };
  }

  /** Gives nothing where the GPU fails, or has failed before. */
  async #attempt<T>(context: JobContext, work: () => Promise<T>): Promise<T | undefined> {
    if (this.#hasFailed) return undefined;
    try {
      return await work();
    } catch (error) {
      context.signal.throwIfAborted();
      this.#hasFailed = true;
      const message = `WebGPU failed (${messageOf(error)}), so the work was done on the CPU.`;
      context.notify({ code: "gpu-fallback", message });
      return undefined;
    }
  }
}
