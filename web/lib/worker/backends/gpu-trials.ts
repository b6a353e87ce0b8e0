import type { JobContext } from "../context.ts";
import type { Core } from "../core/core.ts";
import type { Adapter } from "./adapter.ts";
import type { GpuBackend, LoadedNetwork, RunnerOptions } from "./backend.ts";
import { type Precision, type Rivals, TestTiles } from "./test-tiles.ts";
import type { Verdict, Verdicts } from "./verdicts.ts";

/** How a network runs on a GPU that has passed its test tile. */
export interface Clearance {
  adapter: Adapter;
  options: Pick<RunnerOptions, "float16" | "tuning">;
}

/** Finds out and remembers what a GPU is good for. Speed is stored; each worker checks the results anew. */
export class GpuTrials {
  readonly #core: Core;
  readonly #verdicts: Verdicts;
  readonly #hardware = new Map<GpuBackend, Promise<Adapter | undefined>>();
  readonly #precisions = new Map<string, Precision>();
  /** A failure says nothing lasting about a device, so it only ends the trials of this worker. */
  readonly #failed = new Set<string>();

  constructor(core: Core, verdicts: Verdicts) {
    this.#core = core;
    this.#verdicts = verdicts;
  }

  /** Gives nothing where the GPU's result is wrong. */
  async clear(rivals: Rivals, network: LoadedNetwork, context: JobContext): Promise<Clearance | undefined> {
    const { gpu } = rivals;
    const tiles = new TestTiles(this.#core, rivals, network, context);
    const adapter = await gpu.start(network);
    const verdict = await this.#verdictOn(gpu, adapter, network);
    const tuning = verdict.tuning ?? (await tiles.tune());
    if (tuning !== verdict.tuning) await this.#verdicts.set(gpu.name, network.kind, { ...verdict, tuning });

    const key = `${gpu.name} ${network.key}`;
    const precision = this.#precisions.get(key) ?? (await tiles.findPrecision(tuning));
    this.#precisions.set(key, precision);
    return precision === "wrong"
      ? undefined
      : { adapter, options: { tuning, float16: precision === "float16" } };
  }

  /** A picture may overflow float16 where the test tile did not. */
  distrustFloat16(gpu: GpuBackend, network: LoadedNetwork): void {
    this.#precisions.set(`${gpu.name} ${network.key}`, "float32");
  }

  /** Whether this machine's GPU has proved right and faster. It looks for the GPU only if some GPU has. */
  async hasWon({ gpu }: Rivals, network: LoadedNetwork): Promise<boolean> {
    const verdict = await this.#verdicts.get(gpu.name, network.kind);
    return verdict?.gpuWins === true && verdict.device === (await this.#findHardware(gpu))?.identity;
  }

  /** Whether there is a hardware GPU that has yet to race. */
  async isOpen({ gpu }: Rivals, network: LoadedNetwork): Promise<boolean> {
    const adapter = gpu.isAtHand && !this.#failed.has(network.key) && (await this.#findHardware(gpu));
    return !!adapter && (await this.#verdictOn(gpu, adapter, network)).gpuWins === undefined;
  }

  /** Does the part of a race that needs no quiet, above all compiling. Tells whether a race should follow. */
  async warmUp(rivals: Rivals, network: LoadedNetwork, context: JobContext): Promise<boolean> {
    // The job may end meanwhile, and the next may free the graph.
    const held = { ...network, graph: network.graph?.clone() };
    try {
      if (!(await this.isOpen(rivals, held))) return false;
      const { hasFloat16 } = await rivals.gpu.start(held);
      await rivals.gpu.open(held, { tile: 0, isTrial: true, float16: hasFloat16 && !!held.graph }, context);
      return true;
    } catch {
      return false;
    } finally {
      held.graph?.delete();
    }
  }

  /** Nothing else may run meanwhile. It throws only when it is cancelled. */
  async race(rivals: Rivals, network: LoadedNetwork, context: JobContext): Promise<void> {
    if (!(await this.isOpen(rivals, network))) return;
    try {
      const adapter = await rivals.gpu.start(network);
      const clearance = await this.clear(rivals, network, context);
      const tiles = new TestTiles(this.#core, rivals, network, context);
      const gpuWins = !!clearance && (await tiles.isGpuFaster(clearance.options));
      await context.yield();
      const verdict = await this.#verdictOn(rivals.gpu, adapter, network);
      await this.#verdicts.set(rivals.gpu.name, network.kind, { ...verdict, gpuWins });
    } catch {
      context.signal.throwIfAborted();
      this.#failed.add(network.key);
    }
  }

  async #verdictOn(gpu: GpuBackend, { identity }: Adapter, { kind }: LoadedNetwork): Promise<Verdict> {
    const stored = await this.#verdicts.get(gpu.name, kind);
    return stored?.device === identity ? stored : { device: identity };
  }

  async #findHardware(gpu: GpuBackend): Promise<Adapter | undefined> {
    if (!this.#hardware.has(gpu)) this.#hardware.set(gpu, gpu.findAdapter());
    const adapter = await this.#hardware.get(gpu);
    return adapter?.isSoftware ? undefined : adapter;
  }
}
