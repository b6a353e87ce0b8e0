import type { JobContext } from "../../context.ts";
import type { CpuBackend, DeviceKind, LoadedNetwork, Runner, RunnerOptions } from "../backend.ts";
import type { GpuSetup } from "./gpu-setup.ts";
import type { Profile } from "./profile.ts";

/** A tile that the CPU finishes sooner stays there. On a GPU its time would be mostly the round trip. */
const SHORT_TILE_MILLISECONDS = 10;

/** The devices that a session may use. */
export interface DeviceChoice {
  cpu: CpuBackend;
  gpu?: GpuSetup;
  /** The caller has named the GPU, so it gets every tile whatever its speed, and the CPU only stands in for it. */
  insistsOnGpu?: boolean;
  /** Why there is no `gpu`. */
  whyNoGpu?: string;
}

/** One of a session's networks on its devices: which of them may take its tiles, and their runners. */
export class Route {
  readonly network: LoadedNetwork;
  /** Absent where there is no choice between devices. */
  readonly profile: Profile | undefined;
  readonly #choice: DeviceChoice;
  readonly #options: RunnerOptions;
  readonly #context: JobContext;
  readonly #runners: { [D in DeviceKind]?: { validated: unknown; runner: Promise<Runner> } } = {};

  constructor(network: LoadedNetwork, choice: DeviceChoice, options: RunnerOptions, context: JobContext) {
    this.network = network;
    this.profile = choice.insistsOnGpu ? undefined : choice.gpu?.profileOf(network);
    this.#choice = choice;
    this.#options = options;
    this.#context = context;
  }

  isShort(pixels: number): boolean {
    return !!this.profile && this.profile.millisecondsFor("cpu", pixels) < SHORT_TILE_MILLISECONDS;
  }

  /** Those that may take a tile of this size now, the CPU first. */
  devicesFor(pixels: number, isCpuIdle: boolean): DeviceKind[] {
    const { profile } = this;
    if (this.#choice.insistsOnGpu) return ["gpu"];
    if (!profile?.isWorthUsing("gpu") || !this.#choice.gpu!.validFor(this.network) || this.isShort(pixels))
      return ["cpu"];
    // The CPU is measured on its first tile.
    if (!profile.isMeasured("cpu") && isCpuIdle) return ["cpu"];
    return profile.isWorthUsing("cpu") ? ["cpu", "gpu"] : ["gpu"];
  }

  /** The session's runner. The GPU's is replaced when tuning or an overflow has changed how the network runs. */
  runnerOn(device: DeviceKind): Promise<Runner> {
    const validated = this.#validatedOptions(device);
    const kept = this.#runners[device];
    if (kept && kept.validated === validated) return kept.runner;
    const runner = this.open(device, this.network, this.#context);
    this.#runners[device] = { validated, runner };
    return runner;
  }

  /** A runner for work in the background, which has its own handle to the network. */
  open(device: DeviceKind, network: LoadedNetwork, context: JobContext): Promise<Runner> {
    const backend = device === "cpu" ? this.#choice.cpu : this.#choice.gpu!.backend;
    return backend.open(network, { ...this.#options, ...this.#validatedOptions(device) }, context);
  }

  #validatedOptions(device: DeviceKind) {
    return device === "gpu" ? this.#choice.gpu!.validFor(this.network)?.options : undefined;
  }
}
