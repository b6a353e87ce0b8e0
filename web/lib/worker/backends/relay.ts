import { messageOf } from "../../api/errors.ts";
import type { BackendName } from "../../api/types.ts";
import type { JobContext } from "../context.ts";
import type { Abilities, Inference } from "../core/core.ts";
import type { Executor, LoadedNetwork, Runner, RunnerOptions } from "./backend.ts";
import type { GpuTrials } from "./gpu-trials.ts";
import type { Patience } from "./patience.ts";
import type { Rivals } from "./test-tiles.ts";

/** Runs one job on the CPU until the GPU has proved itself, and on the GPU until that fails. */
export class Relay implements Executor {
  readonly abilities: Abilities;
  readonly #rivals: Rivals;
  readonly #trials: GpuTrials;
  readonly #patience: Patience | undefined;
  #leg: "before" | "gpu" | "after";
  #adapterName: string | undefined;
  #gpuHasDelivered = false;

  /** With `patience` the job starts on the CPU, and without on the GPU. */
  constructor(rivals: Rivals, trials: GpuTrials, patience?: Patience) {
    const { gpu, cpu } = rivals;
    this.#rivals = rivals;
    this.#trials = trials;
    this.#patience = patience;
    this.#leg = patience ? "before" : "gpu";
    const first = (patience ? cpu : gpu).abilities;
    this.abilities = {
      gates: first.gates && cpu.abilities.gates,
      wholeBytes: Math.min(first.wholeBytes, cpu.abilities.wholeBytes),
      handsAcross: first.handsAcross,
      handsDown: first.handsDown,
      flatAreas: cpu.abilities.flatAreas,
    };
  }

  get name(): BackendName {
    return (this.gpuName ? this.#rivals.gpu : this.#rivals.cpu).name;
  }

  get gpuName(): string | undefined {
    return this.#leg === "gpu" && this.#gpuHasDelivered ? this.#adapterName : undefined;
  }

  get inFlight(): number {
    return (this.#leg === "gpu" ? this.#rivals.gpu : this.#rivals.cpu).inFlight;
  }

  async open(network: LoadedNetwork, options: RunnerOptions, context: JobContext): Promise<Runner> {
    const openOnCpu = () => this.#rivals.cpu.open(network, options, context);
    let opening: Promise<Runner | undefined> | undefined;
    const openOnGpu = () =>
      (opening ??= this.#attempt(context, () => this.#openOnGpu(network, options, context)));
    const { geometry, warmUp } = (this.#leg === "gpu" && (await openOnGpu())) || (await openOnCpu());
    return {
      geometry,
      warmUp,
      run: async (inference, report) => {
        if (this.#leg === "before") await this.#considerMoving(context);
        const onGpu = this.#leg === "gpu" && (await openOnGpu());
        if (onGpu && (await this.#runOnGpu(onGpu, inference, context, report))) return;
        const start = performance.now();
        await (await openOnCpu()).run(inference, report);
        this.#patience?.spend(performance.now() - start);
      },
    };
  }

  async #considerMoving(context: JobContext): Promise<void> {
    const outcome = await this.#patience!.consider(context);
    if (outcome !== "undecided") this.#leg = outcome === "gpu" ? "gpu" : "after";
  }

  async #openOnGpu(network: LoadedNetwork, options: RunnerOptions, context: JobContext): Promise<Runner> {
    const { gpu } = this.#rivals;
    const clearance = await this.#trials.clear(this.#rivals, network, context);
    if (!clearance) throw new Error("its result for a test tile is not the CPU's");
    this.#adapterName = clearance.adapter.name;
    const runner = await gpu.open(network, { ...options, ...clearance.options }, context);
    const run: Runner["run"] = (inference, report) =>
      runner.run(inference, report).catch((error) => {
        if (!context.signal.aborted) this.#trials.distrustFloat16(gpu, network);
        throw error;
      });
    return { ...runner, run };
  }

  /** Tells whether the output is complete. */
  async #runOnGpu(
    runner: Runner,
    inference: Inference,
    context: JobContext,
    report?: (fraction: number) => void,
  ): Promise<boolean> {
    if (runner.canRun?.(inference) === false) return false;
    const isDone = await this.#attempt(context, async () => {
      await runner.run(inference, report);
      this.#gpuHasDelivered ||= !inference.samplesGates();
      return true;
    });
    return !!isDone;
  }

  /** Gives nothing where the GPU fails, or has failed before. */
  async #attempt<T>(context: JobContext, work: () => Promise<T>): Promise<T | undefined> {
    if (this.#leg !== "gpu") return undefined;
    try {
      return await work();
    } catch (error) {
      context.signal.throwIfAborted();
      this.#leg = "after";
      const message = `WebGPU failed (${messageOf(error)}), so the work was done on the CPU.`;
      context.notify({ code: "gpu-fallback", message });
      return undefined;
    }
  }
}
