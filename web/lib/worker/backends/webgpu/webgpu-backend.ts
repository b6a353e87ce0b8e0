import { isNode } from "../../../api/platform.ts";
import { assetUrl, importAsset } from "../../assets.ts";
import type { JobContext } from "../../context.ts";
import type { Core, Inference } from "../../core/core.ts";
import { type Adapter, findAdapterHere } from "../adapter.ts";
import type { GpuBackend, LoadedNetwork, Runner, RunnerOptions, StartedGpu, Tuning } from "../backend.ts";
import { jobCapacity } from "./capacity.ts";
import type * as Module from "./executor.ts";

/** Runs graphs on our own WebGPU kernels, which it loads at first need. */
export class WebGpuBackend implements GpuBackend {
  readonly name = "webgpu";
  readonly device = "gpu";
  readonly needsGraph = true;
  /** A memory plan has gaps, so not all of the arena counts. */
  readonly abilities = {
    gates: true,
    wholeBytes: 0.75 * jobCapacity().arena,
    handsAcross: true,
    handsDown: false,
    flatAreas: true,
  };
  /** The GPU has the next tile while the worker pastes the last. */
  readonly inFlight = 2;
  /** A picture must stay within 1 level where it is harder on the network than the test tile. */
  readonly float16Levels = 0.7;
  readonly isCached = true;
  readonly #core: Core;
  #starting: Promise<Module.GpuExecutor> | undefined;
  #executor: Module.GpuExecutor | undefined;

  constructor(core: Core) {
    this.#core = core;
  }

  async findAdapter(): Promise<Adapter> {
    if (!usesDawn()) return findAdapterHere();
    const wasStarted = this.#starting !== undefined;
    const executor = await this.#connect();
    // Nothing takes a software adapter unasked, so its process need not stay.
    if (!wasStarted && executor.adapter.isSoftware) executor.close();
    return executor.adapter;
  }

  evictExcept(networks: LoadedNetwork[]): void {
    this.#executor?.evictExcept(networks);
  }

  async open(network: LoadedNetwork, options: RunnerOptions, context: JobContext): Promise<Runner> {
    return (await this.#executorFor(network)).open(network, options, context);
  }

  async tune(
    network: LoadedNetwork,
    options: RunnerOptions,
    inference: Inference,
    context: JobContext,
  ): Promise<Tuning> {
    return (await this.#executorFor(network)).tune(network, options, inference, context);
  }

  async start(network: LoadedNetwork): Promise<StartedGpu> {
    const { adapter, kernelsVersion } = await this.#executorFor(network);
    return { adapter, kernelsVersion };
  }

  async #executorFor({ graph }: LoadedNetwork): Promise<Module.GpuExecutor> {
    if (!graph) throw new Error('only ONNX Runtime runs this model, as the back end "ort-webgpu"');
    return this.#connect();
  }

  /** A failure costs the device, and the next call gets a new one. */
  #connect(): Promise<Module.GpuExecutor> {
    if (this.#executor?.isClosed) this.#starting = this.#executor = undefined;
    this.#starting ??= importAsset<typeof Module>("webgpu.js")
      .then(({ GpuExecutor }) =>
        GpuExecutor.start(this.#core, { dawnHost: usesDawn() ? assetUrl("webgpu-dawn.js") : undefined }),
      )
      .then(
        (executor) => (this.#executor = executor),
        (error) => {
          this.#starting = undefined;
          throw error;
        },
      );
    return this.#starting;
  }
}

const usesDawn = () => isNode && !globalThis.navigator?.gpu;
