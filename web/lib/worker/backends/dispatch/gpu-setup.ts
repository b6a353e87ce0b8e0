import { unlessAborted } from "../../../api/abort.ts";
import type { JobContext } from "../../context.ts";
import type { Core } from "../../core/core.ts";
import type { Adapter } from "../adapter.ts";
import {
  type CpuBackend,
  type GpuBackend,
  inputSize,
  type LoadedNetwork,
  type RunnerOptions,
} from "../backend.ts";
import { testTile } from "../planes.ts";
import type { Background } from "./background.ts";
import { Profile } from "./profile.ts";
import type { ProfileStore } from "./profile-store.ts";
import { type Precision, type Reference, Validator } from "./validator.ts";

const TUNED_SIDE = 96;

/** How a network runs on a GPU that has been validated for it. */
export interface ValidGpu {
  adapterName: string;
  options: Pick<RunnerOptions, "float16" | "tuning">;
}

/** What a worker knows of one network on the GPU. Unlike speeds, it is never stored: a driver may have changed. */
interface NetworkState {
  references?: Reference[];
  precision?: Precision | "wrong";
  /** While the device has the network compiled, and has not failed since. */
  valid?: ValidGpu;
  /** `offer` has failed, and does not try again. */
  hasFailed?: boolean;
}

/** Gets one GPU back end ready for networks, in the background: starts, tunes and validates it. */
export class GpuSetup {
  readonly backend: GpuBackend;
  readonly #core: Core;
  readonly #background: Background;
  readonly #store: ProfileStore;
  readonly #states = new Map<string, NetworkState>();
  readonly #profiles = new Map<string, Profile>();
  #adapterSearch: Promise<Adapter | undefined> | undefined;
  #lacksHardware = false;

  constructor(backend: GpuBackend, core: Core, background: Background, store: ProfileStore) {
    this.backend = backend;
    this.#core = core;
    this.#background = background;
    this.#store = store;
  }

  profileOf({ kind }: LoadedNetwork): Profile {
    if (!this.#profiles.has(kind)) this.#profiles.set(kind, new Profile());
    return this.#profiles.get(kind)!;
  }

  validFor(network: LoadedNetwork): ValidGpu | undefined {
    return this.#stateOf(network).valid;
  }

  /** For a job that names this back end. Throws the reason where it cannot be used. */
  async require(cpu: CpuBackend, network: LoadedNetwork): Promise<void> {
    if (this.validFor(network)) return;
    await this.#background.run(`validate ${this.backend.name}`, network, async (held, context) => {
      const adapter = await this.#start(held, context);
      await this.#validate(cpu, adapter, held, context);
    });
  }

  /** Whether `offer` has anything to do. */
  shouldOffer(network: LoadedNetwork): boolean {
    const { valid, hasFailed } = this.#stateOf(network);
    return this.backend.isCached && !this.#lacksHardware && !valid && !hasFailed && this.#mayHelp(network);
  }

  /** For "auto". It leaves alone a software adapter, and a GPU that has lost and is not yet due again. It never fails. */
  offer(cpu: CpuBackend, network: LoadedNetwork): Promise<void> {
    return this.#background.run(`offer ${this.backend.name}`, network, async (held, context) => {
      try {
        if (!(await unlessAborted(this.#hasHardware(), context.signal))) return;
        await this.#start(held, context);
        if (this.#mayHelp(held)) await this.require(cpu, held);
      } catch {
        this.#stateOf(held).hasFailed = !context.signal.aborted;
      }
    });
  }

  /** Computes the CPU's part of the validation, unless that is done. */
  async referencesFor(cpu: CpuBackend, network: LoadedNetwork): Promise<Reference[]> {
    const state = this.#stateOf(network);
    state.references ??= await this.#background.run(
      `references ${this.backend.name}`,
      network,
      (held, context) => new Validator(this.#core, cpu, held, context).computeReferences(),
    );
    return state.references;
  }

  /** After a failure in a job. The device may be lost, or a picture may overflow float16 where no test tile did. */
  reportFailure(network: LoadedNetwork): void {
    const state = this.#stateOf(network);
    state.valid = undefined;
    if (state.precision === "float16") state.precision = "float32";
  }

  #stateOf({ key }: LoadedNetwork): NetworkState {
    if (!this.#states.has(key)) this.#states.set(key, {});
    return this.#states.get(key)!;
  }

  #mayHelp(network: LoadedNetwork): boolean {
    const profile = this.profileOf(network);
    return profile.isWorthUsing("gpu") || profile.needsMeasuring("gpu");
  }

  async #hasHardware(): Promise<boolean> {
    this.#adapterSearch ??= this.backend.findAdapter();
    this.#lacksHardware = (await this.#adapterSearch)?.isSoftware ?? true;
    return !this.#lacksHardware;
  }

  /** Gets a device, and the stored profile for its adapter. */
  async #start(network: LoadedNetwork, { signal }: JobContext): Promise<Adapter> {
    const { adapter, kernelsVersion } = await unlessAborted(this.backend.start(network), signal);
    const parts = [this.backend.name, adapter.name, this.#core.threads, network.kind];
    const path = parts.map(encodeURIComponent).join("/");
    const measuredOn = `${adapter.identity}|${kernelsVersion}`;
    const stored = await this.#store.read(path);
    this.profileOf(network).connect(stored?.measuredOn === measuredOn ? stored : undefined, (figures) =>
      this.#store.write(path, { ...figures, measuredOn }),
    );
    return adapter;
  }

  async #validate(
    cpu: CpuBackend,
    adapter: Adapter,
    network: LoadedNetwork,
    context: JobContext,
  ): Promise<void> {
    const state = this.#stateOf(network);
    const profile = this.profileOf(network);
    const references = state.precision ? undefined : this.referencesFor(cpu, network);
    // Its failure is met after the tuning, which runs meanwhile.
    references?.catch(() => undefined);
    profile.tuning ??= await this.#tune(network, context);
    const { tuning } = profile;
    if (references) {
      const validator = new Validator(this.#core, cpu, network, context);
      const candidate = { tuning, float16: adapter.hasFloat16 };
      state.precision = (await validator.validate(this.backend, candidate, await references)) ?? "wrong";
    }
    if (state.precision === "wrong") throw new Error("its result for a test tile is not the CPU's");
    const options = { tuning, float16: state.precision === "float16" };
    // After a failure this compiles the network again, so that no tile of a job waits for that.
    await this.backend.open(network, { ...options, tile: 0, isTest: true }, context);
    state.valid = { adapterName: adapter.name, options };
  }

  async #tune(network: LoadedNetwork, context: JobContext): Promise<string | undefined> {
    const { geometry } = network;
    const planes = testTile(geometry.channels, inputSize(geometry, TUNED_SIDE));
    // With closed gates nothing overflows, and they cost the same.
    using tile = new this.#core.Inference(
      geometry,
      planes,
      planes.values,
      new Float32Array(geometry.gateChannels),
    );
    return await this.backend.tune?.(network, tile, context);
  }
}
