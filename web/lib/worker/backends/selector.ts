import { hasCode } from "../../api/errors.ts";
import type { BackendName } from "../../api/types.ts";
import type { JobContext } from "../context.ts";
import type { Core } from "../core/core.ts";
import { describeHardware } from "./adapter.ts";
import type { Backend, Executor, LoadedNetwork } from "./backend.ts";
import { GpuWithFallback } from "./fallback.ts";
import { GpuTrials } from "./gpu-trials.ts";
import { Verdicts } from "./verdicts.ts";

/** On the GPU it would get blended tiles, and "auto" never trades the picture for speed. */
const needsEngine = ({ geometry }: LoadedNetwork) => geometry.stopsAtEdges;

/** Chooses between the back ends, by what they state of themselves. */
export class Selector {
  readonly #backends: Record<BackendName, Backend>;
  readonly #trials: GpuTrials;
  readonly #verdicts: Verdicts;
  #hardware: Promise<string | undefined> | undefined;

  constructor(core: Core, backends: Record<BackendName, Backend>) {
    this.#backends = backends;
    this.#trials = new GpuTrials(core);
    this.#verdicts = new Verdicts(core.threads);
  }

  /** The back ends that can run a network with or without a graph, in order of preference. */
  able(hasGraph: boolean): Backend[] {
    return Object.values(this.#backends).filter(({ needsGraph }) => hasGraph || !needsGraph);
  }

  /** What computes gates for an executor that cannot. */
  get forGates(): Backend {
    return this.able(true).find(({ abilities }) => abilities.gates)!;
  }

  /** For one job. "auto" takes the GPU where `tryGpu` has found it better for the first network. */
  async choose(name: BackendName | "auto", networks: LoadedNetwork[]): Promise<Executor> {
    for (const backend of this.able(true)) backend.makeRoomFor?.(networks);
    const [first] = networks;
    if (!first) return this.able(true)[0]!;
    const backend =
      name === "auto" ? this.#best((await this.#gpuWon(first)) ? "gpu" : "cpu", first) : this.#backends[name];
    if (backend.device === "cpu") return backend;
    return new GpuWithFallback(backend, this.#best("cpu", first), this.#trials);
  }

  /** Races a hardware GPU against the CPU, once for each network. It is for idle time, and never throws. */
  async tryGpu(network: LoadedNetwork, context: JobContext): Promise<void> {
    const device = await this.#findHardware();
    if (!device || needsEngine(network) || (await this.#verdicts.get(network.key))?.device === device) return;
    try {
      const rivals = { gpu: this.#best("gpu", network), cpu: this.#best("cpu", network) };
      const gpuWins = await this.#trials.gpuWins(rivals, network, context);
      await this.#verdicts.set(network.key, { device, gpuWins });
    } catch (error) {
      // An interruption or a failed download says nothing about the device.
      const isOpen = context.signal.aborted || hasCode(error, "load-failed");
      if (!isOpen) await this.#verdicts.set(network.key, { device, gpuWins: false });
    }
  }

  #best(device: Backend["device"], { graph }: LoadedNetwork): Backend {
    return this.able(graph !== undefined).find((backend) => backend.device === device)!;
  }

  async #gpuWon(network: LoadedNetwork): Promise<boolean> {
    const verdict = needsEngine(network) ? undefined : await this.#verdicts.get(network.key);
    return !!verdict?.gpuWins && verdict.device === (await this.#findHardware());
  }

  #findHardware(): Promise<string | undefined> {
    this.#hardware ??= describeHardware();
    return this.#hardware;
  }
}
