import { unlessAborted } from "../../../api/abort.ts";
import { messageOf } from "../../../api/errors.ts";
import type { BackendName } from "../../../api/types.ts";
import type { JobContext } from "../../context.ts";
import type { Abilities, Inference } from "../../core/core.ts";
import type { CpuBackend, DeviceKind, LoadedNetwork, Runner, RunnerOptions } from "../backend.ts";
import type { Background } from "./background.ts";
import { DeviceQueue } from "./device-queue.ts";
import type { GpuSetup } from "./gpu-setup.ts";
import { measureCopy } from "./measure-copy.ts";
import type { Profile } from "./profile.ts";
import { RowSplitter } from "./row-splitter.ts";

/** Starting a GPU is worth it once the CPU has spent this long on a kind of network, or for a grid of so many pixels. */
const LONG_WORK_MILLISECONDS = 250;
const LARGE_GRID_PIXELS = 1e6;
/** A tile that the CPU finishes sooner stays there. On a GPU its time would be mostly the round trip. */
const SHORT_TILE_MILLISECONDS = 10;

/** The devices that a session may use. */
export interface DeviceChoice {
  cpu: CpuBackend;
  gpu?: GpuSetup;
  /** The caller has named the GPU, so it gets every tile whatever its speed, and the CPU only stands in for it. */
  insistsOnGpu?: boolean;
}

/** One of the session's networks, and its runners as far as they have been needed. */
interface Route {
  network: LoadedNetwork;
  options: RunnerOptions;
  /** Absent where there is no choice between devices. */
  profile?: Profile;
  runners: { [D in DeviceKind]?: Promise<Runner> };
}

interface Tile {
  route: Route;
  inference: Inference;
  report?: (fraction: number) => void;
}

/**
 * Hands a session's tiles to the CPU and the GPU by their profile, and gives a failed GPU's tiles to the CPU. The CPU
 * starts alone, while the GPU is validated and then measured in the background.
 */
export class Dispatcher {
  readonly #choice: DeviceChoice;
  readonly #background: Background;
  readonly #context: JobContext;
  readonly #queues: { cpu: DeviceQueue; gpu?: DeviceQueue };
  readonly #splitter = new RowSplitter<DeviceKind>();
  readonly #routes: Route[] = [];
  /** The newest tile, until it has ended. */
  #newest: Tile | undefined;
  /** The devices that would take a tile like the last one. */
  #usable: () => DeviceKind[] = () => ["cpu"];
  #wake = () => {};
  #hasGpuFailed = false;
  #gpuName: string | undefined;

  constructor(choice: DeviceChoice, background: Background, context: JobContext) {
    this.#choice = choice;
    this.#background = background;
    this.#context = context;
    this.#queues = {
      cpu: new DeviceQueue(choice.cpu),
      gpu: choice.gpu && new DeviceQueue(choice.gpu.backend),
    };
  }

  /** The GPU's, if it has delivered tiles and has not failed. */
  get gpuName(): string | undefined {
    return this.#hasGpuFailed ? undefined : this.#gpuName;
  }

  get backendName(): BackendName {
    return this.#queues[this.gpuName ? "gpu" : "cpu"]!.backend.name;
  }

  /** Tiles are cut to suit the GPU only where it is expected to work alone. The CPU must be able to take any of them. */
  get abilities(): Abilities {
    const cpu = this.#choice.cpu.abilities;
    const [first] = this.#routes;
    const lead = first ? this.#queues[this.#leadFor(first)]!.backend.abilities : cpu;
    return {
      ...lead,
      gates: lead.gates && cpu.gates,
      wholeBytes: Math.min(lead.wholeBytes, cpu.wholeBytes),
      flatAreas: cpu.flatAreas,
    };
  }

  /** Whether a device would stand idle without another tile. */
  get hasCapacity(): boolean {
    return this.#usable().some((device) => this.#queues[device]!.hasCapacity);
  }

  /** Resolves when `hasCapacity` may have changed. It serves one caller at a time. */
  whenChanged(): Promise<void> {
    return new Promise((resolve) => (this.#wake = resolve));
  }

  async open(network: LoadedNetwork, tile: number): Promise<Runner> {
    const { cpu, gpu, insistsOnGpu } = this.#choice;
    const sharesThread = () => this.#background.isBusy || this.#queues.gpu?.isIdle === false;
    const profile = insistsOnGpu ? undefined : gpu?.profileOf(network);
    const route = { network, options: { tile, sharesThread }, profile, runners: {} };
    this.#routes.push(route);
    if (insistsOnGpu)
      await this.#onGpu(route, () => unlessAborted(gpu!.require(cpu, network), this.#context.signal));
    const onGpu =
      this.#leadFor(route) === "gpu" && (await this.#onGpu(route, () => this.#runnerOf(route, "gpu")));
    const { geometry, warmUp } = onGpu || (await this.#runnerOf(route, "cpu"));
    return { geometry, warmUp, run: (inference, report) => this.#dispatch({ route, inference, report }) };
  }

  /** Validates the GPU ahead of a job, where "auto" might use it. */
  async prepareGpu(): Promise<void> {
    const { cpu, gpu, insistsOnGpu } = this.#choice;
    for (const { network } of this.#routes) {
      if (!insistsOnGpu && gpu?.shouldOffer(network))
        await unlessAborted(gpu.offer(cpu, network), this.#context.signal);
    }
  }

  async #dispatch(tile: Tile): Promise<void> {
    const pixels = tile.inference.inputPixels();
    const { route } = tile;
    this.#usable = () => this.#devicesFor(route, pixels);
    this.#newest = tile;
    try {
      this.#offerGpu(tile);
      const running = this.#runOn(this.#choose(tile), tile);
      this.#measureUnusedDevice();
      await running;
    } finally {
      if (this.#newest === tile) this.#newest = undefined;
      this.#wake();
    }
  }

  /** Those that may take a tile of this size now, the CPU first. */
  #devicesFor({ network, profile }: Route, pixels: number): DeviceKind[] {
    if (this.#hasGpuFailed || !this.#choice.gpu?.validFor(network)) return ["cpu"];
    if (!profile) return ["gpu"];
    if (!profile.isWorthUsing("gpu") || isShort(profile, pixels)) return ["cpu"];
    // The CPU is measured on its first tile.
    if (!profile.isMeasured("cpu") && this.#queues.cpu.isIdle) return ["cpu"];
    return profile.isWorthUsing("cpu") ? ["cpu", "gpu"] : ["gpu"];
  }

  #leadFor(route: Route): DeviceKind {
    return this.#devicesFor(route, Number.POSITIVE_INFINITY)[0]!;
  }

  #choose({ route, inference }: Tile): DeviceKind {
    const pixels = inference.inputPixels();
    const devices = this.#devicesFor(route, pixels);
    if (devices.length === 1) return devices[0]!;
    const estimates = devices.map((device) => ({
      device,
      backlog: this.#queues[device]!.backlog,
      tile: route.profile!.millisecondsFor(device, pixels),
    }));
    return this.#splitter.choose(inference.place(), estimates);
  }

  async #runOn(device: DeviceKind, tile: Tile): Promise<void> {
    const { route, inference, report } = tile;
    const pixels = inference.inputPixels();
    let isDone = false;
    const run = async () => {
      const runner = await this.#runnerOf(route, device);
      if (runner.canRun?.(inference) === false) return;
      await runner.run(inference, report);
      isDone = true;
    };
    const milliseconds = await this.#queues[device]!.add(
      route.profile?.millisecondsFor(device, pixels) ?? 0,
      () => (device === "gpu" ? this.#onGpu(route, run) : run()),
    );
    if (!isDone) return this.#runOn("cpu", tile);
    // Sampling runs only a part of the network.
    if (inference.samplesGates()) return;
    route.profile?.record(device, pixels, milliseconds);
    if (device === "gpu") this.#gpuName = this.#choice.gpu!.validFor(route.network)?.adapterName;
  }

  #runnerOf(route: Route, device: DeviceKind): Promise<Runner> {
    route.runners[device] ??= this.#openOn(device, route.network, route.options, this.#context);
    return route.runners[device];
  }

  #openOn(
    device: DeviceKind,
    network: LoadedNetwork,
    options: RunnerOptions,
    context: JobContext,
  ): Promise<Runner> {
    const validated = device === "gpu" && this.#choice.gpu!.validFor(network)?.options;
    return this.#queues[device]!.backend.open(network, { ...options, ...validated }, context);
  }

  /** Gives nothing where the GPU fails, or has failed before in this session. */
  async #onGpu<T>({ network }: Route, work: () => Promise<T>): Promise<T | undefined> {
    if (this.#hasGpuFailed) return undefined;
    try {
      return await work();
    } catch (error) {
      this.#context.signal.throwIfAborted();
      this.#hasGpuFailed = true;
      this.#choice.gpu!.reportFailure(network);
      const message = `WebGPU failed (${messageOf(error)}), so the work was done on the CPU.`;
      this.#context.notify({ code: "gpu-fallback", message });
      return undefined;
    }
  }

  /** Starts the GPU's validation once there is enough work to gain from it. */
  #offerGpu({ route: { network, profile }, inference }: Tile): void {
    const { cpu, gpu } = this.#choice;
    if (!profile || this.#hasGpuFailed || !gpu?.shouldOffer(network)) return;
    const { columns, rows } = inference.place();
    const isLarge = columns * rows * inference.inputPixels() >= LARGE_GRID_PIXELS;
    if (!isLarge && profile.workedMilliseconds < LONG_WORK_MILLISECONDS) return;
    // The CPU's test tiles go first, or the GPU would wait for the end of a large tile.
    const computeReferences = async () =>
      void (await unlessAborted(gpu.referencesFor(cpu, network), this.#context.signal));
    if (isLarge) this.#queues.cpu.add(0, computeReferences).catch(() => undefined);
    void gpu.offer(cpu, network).then(() => {
      this.#measureUnusedDevice();
      this.#wake();
    });
  }

  /** For a GPU that is new, and for a device that lost long enough ago. */
  #measureUnusedDevice(): void {
    if (!this.#newest || this.#hasGpuFailed) return;
    const { route, inference } = this.#newest;
    const { network, options, profile } = route;
    if (!profile || !this.#choice.gpu!.validFor(network)) return;
    if (inference.samplesGates() || isShort(profile, inference.inputPixels())) return;
    for (const device of ["cpu", "gpu"] as const) {
      if (!this.#queues[device]!.isIdle || !profile.needsMeasuring(device)) continue;
      const measuring = this.#background.run(`measure ${device}`, network, (held, context) =>
        measureCopy(inference, device, (own) => this.#openOn(device, held, options, own), profile, context),
      );
      const wake = () => this.#wake();
      measuring.then(wake, wake);
    }
  }
}

const isShort = (profile: Profile, pixels: number) =>
  profile.millisecondsFor("cpu", pixels) < SHORT_TILE_MILLISECONDS;
