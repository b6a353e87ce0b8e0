import { unlessAborted } from "../../../api/abort.ts";
import { messageOf } from "../../../api/errors.ts";
import type { JobContext } from "../../context.ts";
import type { Core } from "../../core/core.ts";
import type { Adapter } from "../adapter.ts";
import {
  type CpuBackend,
  type GpuBackend,
  inputSize,
  type LoadedNetwork,
  type RunnerOptions,
  type Tuning,
} from "../backend.ts";
import { testTile } from "../planes.ts";
import type { Background } from "./background.ts";
import { Profile } from "./profile.ts";
import type { ProfileStore } from "./profile-store.ts";
import { type Precision, type Reference, Validator } from "./validator.ts";

const TUNED_SIDE = 192;

type GpuOptions = Precision & Pick<RunnerOptions, "tuning">;

/** How a network runs on a GPU that has been validated for it. */
export interface ValidGpu {
  adapter: Adapter;
  options: GpuOptions;
}

/** What a worker knows of one network on the GPU. Unlike speeds, it is never stored: a driver may have changed. */
interface NetworkState {
  references?: Reference[];
  options?: GpuOptions | "wrong";
  hasOverflowed?: boolean;
  hasTuningFailed?: boolean;
  /** While the device has the network compiled, and has not failed since. */
  valid?: ValidGpu;
  /** Why `offer` has failed. It does not try again. */
  failure?: string;
}

const whyUnsuitable = ({ isSoftware, name }: Adapter) =>
  isSoftware ? `the adapter ${name} is only software` : undefined;

/** Gets one GPU back end ready for networks, in the background: starts, validates and tunes it. */
export class GpuSetup {
  readonly backend: GpuBackend;
  readonly #core: Core;
  readonly #background: Background;
  readonly #store: ProfileStore;
  readonly #states = new Map<string, NetworkState>();
  readonly #profiles = new Map<string, Profile>();
  #adapterSearch: Promise<Adapter> | undefined;
  #unsuitable: string | undefined;

  constructor(backend: GpuBackend, core: Core, background: Background, store: ProfileStore) {
    this.backend = backend;
    this.#core = core;
    this.#background = background;
    this.#store = store;
  }

  /** Why "auto" will not take this machine's adapter, once that is known. */
  get unsuitable(): string | undefined {
    return this.#unsuitable;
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
    const { valid, failure } = this.#stateOf(network);
    return this.backend.isCached && !this.#unsuitable && !valid && !failure && this.#mayHelp(network);
  }

  /** For "auto". It leaves alone a software adapter, and a GPU that has lost and is not yet due again. It never fails. */
  offer(cpu: CpuBackend, network: LoadedNetwork): Promise<void> {
    return this.#background.run(`offer ${this.backend.name}`, network, async (held, context) => {
      try {
        if (!(await unlessAborted(this.#hasHardware(), context.signal))) return;
        await this.#start(held, context);
        if (this.#mayHelp(held)) await this.require(cpu, held);
      } catch (error) {
        if (!context.signal.aborted) this.#stateOf(held).failure = messageOf(error);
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

  /** After a failure in a job, which may have cost the device. */
  reportFailure(network: LoadedNetwork): void {
    this.#stateOf(network).valid = undefined;
  }

  /** A picture may overflow float16 where no test tile did. The network must then be validated again, in float32. */
  reportOverflow(network: LoadedNetwork): void {
    const state = this.#stateOf(network);
    if (state.hasOverflowed) return;
    state.hasOverflowed = true;
    state.options = state.valid = undefined;
  }

  /** Why "auto" has given the GPU no tile of this network, as the end of a sentence. */
  whyUnused(network: LoadedNetwork): string {
    const { valid, failure } = this.#stateOf(network);
    const profile = this.profileOf(network);
    if (!this.backend.isCached) return `this model needs the back end "${this.backend.name}" for it`;
    const obstacle = this.#unsuitable ?? failure;
    if (obstacle) return obstacle;
    if (profile.isMeasured("gpu") && !profile.isWorthUsing("gpu")) return "it was much slower than the CPU";
    if (valid && profile.isWorthUsing("gpu")) return "the CPU was quicker for a job this small";
    return this.#adapterSearch
      ? "the job ended before it was ready"
      : "the job was too short to start it for";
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
    this.#unsuitable = await this.#adapterSearch.then(whyUnsuitable, messageOf);
    return !this.#unsuitable;
  }

  /** Gets a device, and the stored profile for its adapter. */
  async #start(network: LoadedNetwork, { signal }: JobContext): Promise<Adapter> {
    const { adapter, kernelsVersion } = await unlessAborted(this.backend.start(network), signal);
    this.#unsuitable = whyUnsuitable(adapter);
    const parts = [this.backend.name, adapter.name, this.#core.threads, network.kind];
    const path = parts.map(encodeURIComponent).join("/");
    const measuredOn = `${adapter.identity}|${kernelsVersion}`;
    const stored = await this.#store.read(path);
    this.profileOf(network).connect(stored?.measuredOn === measuredOn ? stored : undefined, (figures) =>
      this.#store.write(path, { ...figures, measuredOn }),
    );
    return adapter;
  }

  /** Gives nothing where the GPU is wrong. */
  async #optionsFor(
    cpu: CpuBackend,
    adapter: Adapter,
    tuning: Tuning | undefined,
    network: LoadedNetwork,
    context: JobContext,
  ): Promise<GpuOptions | undefined> {
    const references = this.referencesFor(cpu, network);
    const mayUseFloat16 = adapter.hasFloat16 && !this.#stateOf(network).hasOverflowed;
    // The GPU compiles while the CPU computes. A failure shows again in the validation.
    const first = { tile: 0, isTest: true, tuning, float16: mayUseFloat16 };
    await Promise.allSettled([references, this.backend.open(network, first, context)]);
    const validator = new Validator(this.#core, cpu, network, context);
    const precision = await validator.validate(this.backend, tuning, mayUseFloat16, await references);
    return precision && { ...precision, tuning };
  }

  async #validate(
    cpu: CpuBackend,
    adapter: Adapter,
    network: LoadedNetwork,
    context: JobContext,
  ): Promise<void> {
    const state = this.#stateOf(network);
    const { tuning } = this.profileOf(network);
    // Where a tuned kernel is wrong for these weights, the defaults may still be right.
    state.options ??=
      (tuning && (await this.#optionsFor(cpu, adapter, tuning, network, context))) ??
      (await this.#optionsFor(cpu, adapter, undefined, network, context)) ??
      "wrong";
    if (state.options === "wrong") throw new Error("its result for a test tile is not the CPU's");
    // After a failure this compiles the network again, so that no tile of a job waits for that.
    await this.backend.open(network, { ...state.options, tile: 0, isTest: true }, context);
    state.valid = { adapter, options: state.options };
    this.tuneIfNew(cpu, network);
  }

  /**
   * Times the back end's candidates, once for a kind of network, and switches to the fastest if they are right. Jobs run on
   * the default kernels meanwhile. A software adapter's timings would be slow to take, and say nothing.
   */
  tuneIfNew(cpu: CpuBackend, network: LoadedNetwork): void {
    const state = this.#stateOf(network);
    const profile = this.profileOf(network);
    const { valid } = state;
    if (!valid || valid.adapter.isSoftware || !this.backend.tune || profile.tuning || state.hasTuningFailed)
      return;
    void this.#background.run(`tune ${this.backend.name}`, network, async (held, context) => {
      try {
        const tuning = await this.#timeCandidates(held, valid.options, context);
        const options = await this.#optionsFor(cpu, valid.adapter, tuning, held, context);
        profile.setTuning(options ? tuning : { float32: {}, float16: {} });
        if (!options || state.valid !== valid) return;
        state.options = options;
        state.valid = { ...valid, options };
      } catch {
        state.hasTuningFailed = !context.signal.aborted;
      }
    });
  }

  async #timeCandidates(network: LoadedNetwork, options: GpuOptions, context: JobContext): Promise<Tuning> {
    const { geometry } = network;
    const planes = testTile(geometry.channels, inputSize(geometry, TUNED_SIDE));
    // With closed gates nothing overflows, and they cost the same.
    using tile = new this.#core.Inference(
      geometry,
      planes,
      planes.values,
      new Float32Array(geometry.gateChannels),
    );
    return await this.backend.tune!(network, { ...options, tile: 0 }, tile, context);
  }
}
