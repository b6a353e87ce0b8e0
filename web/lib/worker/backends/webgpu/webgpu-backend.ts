import { isNode } from "../../../api/platform.ts";
import { assetUrl, importAsset } from "../../assets.ts";
import type { JobContext } from "../../context.ts";
import type { Core, Inference } from "../../core/core.ts";
import { type Adapter, findAdapterHere } from "../adapter.ts";
import type { GpuBackend, LoadedNetwork, Runner, RunnerOptions } from "../backend.ts";
import { jobRoom } from "./room.ts";
import type * as Module from "./session.ts";

/** Runs graphs on our own WebGPU kernels, which it loads at first need. */
export class WebGpuBackend implements GpuBackend {
  readonly name = "webgpu";
  readonly device = "gpu";
  readonly needsGraph = true;
  /** A memory plan has gaps, so not all of the arena counts. */
  readonly abilities = { gates: true, wholeBytes: 0.75 * jobRoom().arena, handsAcross: true, handsDown: false, flatAreas: false };
  /** The GPU has the next tile while the worker pastes the last. */
  readonly inFlight = 2;
  /** A picture must stay within 1 level where it is harder on the network than the test tile. */
  readonly float16Levels = 0.7;
  readonly isAtHand = true;
  readonly #core: Core;
  #starting: Promise<Module.Session> | undefined;
  #session: Module.Session | undefined;

  constructor(core: Core) {
    this.#core = core;
  }

  async findAdapter(): Promise<Adapter | undefined> {
    if (!usesDawn()) return findAdapterHere();
    const wasStarted = this.#starting !== undefined;
    const session = await this.#connect().catch(() => undefined);
    // Nothing takes a software adapter unasked, so its process need not stay.
    if (!wasStarted && session?.adapter.isSoftware) session.close();
    return session?.adapter;
  }

  makeRoomFor(networks: LoadedNetwork[]): void {
    this.#session?.makeRoomFor(networks);
  }

  async open(network: LoadedNetwork, options: RunnerOptions, context: JobContext): Promise<Runner> {
    return (await this.#sessionFor(network)).open(network, options, context);
  }

  async tune(network: LoadedNetwork, inference: Inference, context: JobContext): Promise<string> {
    return (await this.#sessionFor(network)).tune(network, inference, context);
  }

  async start(network: LoadedNetwork): Promise<Adapter> {
    return (await this.#sessionFor(network)).adapter;
  }

  async #sessionFor({ graph }: LoadedNetwork): Promise<Module.Session> {
    if (!graph) throw new Error('only ONNX Runtime runs this model, as the back end "ort-webgpu"');
    return this.#connect();
  }

  /** A failure costs the device, and the next call gets a new one. */
  #connect(): Promise<Module.Session> {
    if (this.#session?.isClosed) this.#starting = this.#session = undefined;
    this.#starting ??= importAsset<typeof Module>("webgpu.js")
      .then(({ Session }) =>
        Session.start(this.#core, { dawnHost: usesDawn() ? assetUrl("webgpu-dawn.js") : undefined }),
      )
      .then(
        (session) => (this.#session = session),
        (error) => {
          this.#starting = undefined;
          throw error;
        },
      );
    return this.#starting;
  }
}

const usesDawn = () => isNode && !globalThis.navigator?.gpu;
