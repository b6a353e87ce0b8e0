import type { BackendName } from "../../api/types.ts";
import type { JobContext } from "../context.ts";
import type { Backend, CpuBackend, Executor, GpuBackend, LoadedNetwork, Runner } from "./backend.ts";
import type { GpuTrials } from "./gpu-trials.ts";
import { Patience } from "./patience.ts";
import { Relay } from "./relay.ts";
import type { Rivals } from "./test-tiles.ts";

/** Chooses between the back ends, by what they state of themselves. */
export class Selector {
  readonly #backends: Record<BackendName, Backend>;
  readonly #trials: GpuTrials;
  readonly #autoMayUseGpu: boolean;
  #patience: Patience | undefined;

  constructor(backends: Record<BackendName, Backend>, trials: GpuTrials, autoMayUseGpu: boolean) {
    this.#backends = backends;
    this.#trials = trials;
    this.#autoMayUseGpu = autoMayUseGpu;
  }

  /** The back ends that can run a network with or without a graph, in order of preference. */
  able(hasGraph: boolean): Backend[] {
    return Object.values(this.#backends).filter(({ needsGraph }) => hasGraph || !needsGraph);
  }

  /** What computes gates for an executor that cannot. */
  get forGates(): Backend {
    return this.able(true).find(({ abilities }) => abilities.gates)!;
  }

  /** For one job. "auto" goes by what is known of the GPU for the first network. */
  async choose(name: BackendName | "auto", networks: LoadedNetwork[]): Promise<Executor> {
    for (const backend of this.able(true)) backend.makeRoomFor?.(networks);
    const [first] = networks;
    if (!first) return this.able(true)[0]!;
    const rivals = this.#rivalsFor(networks);
    if (name !== "auto") {
      const gpu = this.#backends[name];
      return gpu.device === "cpu" ? gpu : new Relay({ ...rivals, gpu }, this.#trials);
    }
    if (!this.#autoMayUseGpu) return rivals.cpu;
    if (await this.#trials.hasWon(rivals, first)) return new Relay(rivals, this.#trials);
    if (this.#patience?.network.kind !== first.kind)
      this.#patience = new Patience(rivals, this.#trials, first);
    this.#patience.network = first;
    return new Relay(rivals, this.#trials, this.#patience);
  }

  /** For trying a network out. */
  openOnCpu(network: LoadedNetwork, context: JobContext): Promise<Runner> {
    const { cpu } = this.#rivalsFor([network]);
    cpu.makeRoomFor?.([network]);
    return cpu.open(network, { tile: 16, isTrial: true }, context);
  }

  /** Races a hardware GPU against the CPU, once for each kind of network. Nothing else may run meanwhile. */
  async tryGpu(networks: LoadedNetwork[], context: JobContext): Promise<void> {
    const [first] = networks;
    if (first && this.#autoMayUseGpu) await this.#trials.race(this.#rivalsFor(networks), first, context);
  }

  #rivalsFor(networks: LoadedNetwork[]): Rivals {
    const able = this.able(networks.every(({ graph }) => graph));
    return {
      gpu: able.find((backend): backend is GpuBackend => backend.device === "gpu")!,
      cpu: able.find((backend): backend is CpuBackend => backend.device === "cpu")!,
    };
  }
}
