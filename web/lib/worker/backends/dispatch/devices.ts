import { unlessAborted } from "../../../api/abort.ts";
import type { BackendName } from "../../../api/types.ts";
import type { JobContext } from "../../context.ts";
import type { Core } from "../../core/core.ts";
import type { Backend, CpuBackend, GpuBackend, LoadedNetwork, Runner } from "../backend.ts";
import { Background } from "./background.ts";
import { Dispatcher } from "./dispatcher.ts";
import { GpuSetup } from "./gpu-setup.ts";
import type { ProfileStore } from "./profile-store.ts";
import type { DeviceChoice } from "./route.ts";

/** A worker's back ends, as the rest of the worker sees them. */
export class Devices {
  readonly #backends: Record<BackendName, Backend>;
  readonly #autoMayUseGpu: boolean;
  readonly #background = new Background();
  readonly #gpus: GpuSetup[];

  constructor(
    core: Core,
    backends: Record<BackendName, Backend>,
    store: ProfileStore,
    autoMayUseGpu: boolean,
  ) {
    this.#backends = backends;
    this.#autoMayUseGpu = autoMayUseGpu;
    this.#gpus = this.able(true)
      .filter((backend): backend is GpuBackend => backend.device === "gpu")
      .map((backend) => new GpuSetup(backend, core, this.#background, store));
  }

  /** The back ends that can run a network with or without a graph, in order of preference. */
  able(hasGraph: boolean): Backend[] {
    return Object.values(this.#backends).filter(({ needsGraph }) => hasGraph || !needsGraph);
  }

  /** What computes gates for a back end that cannot. */
  get forGates(): Backend {
    return this.able(true).find(({ abilities }) => abilities.gates)!;
  }

  /** For one session. */
  async dispatcherFor(
    name: BackendName | "auto",
    networks: LoadedNetwork[],
    context: JobContext,
  ): Promise<Dispatcher> {
    await this.#evictExcept(networks, context);
    return new Dispatcher(this.#choose(name, networks), this.#background, context);
  }

  /** For trying a network out. */
  async openOnCpu(network: LoadedNetwork, context: JobContext): Promise<Runner> {
    await this.#evictExcept([network], context);
    return this.#choose("auto", [network]).cpu.open(network, { tile: 16, isTest: true }, context);
  }

  async #evictExcept(networks: LoadedNetwork[], { signal }: JobContext): Promise<void> {
    await unlessAborted(this.#background.stopExcept(networks), signal);
    for (const backend of this.able(true)) backend.evictExcept?.(networks);
  }

  #choose(name: BackendName | "auto", networks: LoadedNetwork[]): DeviceChoice {
    const able = this.able(networks.every(({ graph }) => graph));
    const cpu = able.find((backend): backend is CpuBackend => backend.device === "cpu")!;
    if (name === "auto") {
      if (!this.#autoMayUseGpu) return { cpu, whyNoGpu: "it is turned off" };
      const gpu = this.#gpus.find(({ backend }) => able.includes(backend));
      return gpu?.unsuitable ? { cpu, whyNoGpu: gpu.unsuitable } : { cpu, gpu };
    }
    const named = this.#backends[name];
    if (named.device === "cpu")
      return networks.length > 0 ? { cpu: named, whyNoGpu: `the back end "${name}" was asked for` } : { cpu };
    return { cpu, gpu: this.#gpus.find(({ backend }) => backend === named), insistsOnGpu: true };
  }
}
