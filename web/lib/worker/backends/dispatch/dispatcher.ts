import { unlessAborted } from "../../../api/abort.ts";
import { messageOf } from "../../../api/errors.ts";
import type { BackendName } from "../../../api/types.ts";
import type { JobContext } from "../../context.ts";
import type { Abilities, Inference } from "../../core/core.ts";
import { type DeviceKind, isOverflow, type LoadedNetwork, type Runner } from "../backend.ts";
import type { Background } from "./background.ts";
import { DeviceQueue } from "./device-queue.ts";
import { measureCopy } from "./measure-copy.ts";
import { type DeviceChoice, Route } from "./route.ts";
import { RowSplitter } from "./row-splitter.ts";
import { usesFloat16 } from "./validator.ts";

/** Starting a GPU is worth it once the CPU has spent this long on a kind of network, or for a grid of so many pixels. */
const LONG_WORK_MILLISECONDS = 250;
const LARGE_GRID_PIXELS = 1e6;

type Outcome = "done" | "for the CPU" | "choose again";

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
  /** Why the GPU has failed in this session, if it has. */
  #gpuFailure: string | undefined;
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
    return this.#gpuFailure ? undefined : this.#gpuName;
  }

  /** As the end of a sentence. Absent where the GPU has worked, or there was no work for a network. */
  get whyNoGpu(): string | undefined {
    const [first] = this.#routes;
    if (!first || this.gpuName) return undefined;
    const { gpu, insistsOnGpu, whyNoGpu } = this.#choice;
    if (insistsOnGpu) return this.#gpuFailure ?? "the tiles were too large for it";
    return this.#gpuFailure ?? gpu?.whyUnused(first.network) ?? whyNoGpu;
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
    const sharesThread = () => this.#background.isBusy || this.#queues.gpu?.isIdle === false;
    const route = new Route(network, this.#choice, { tile, sharesThread }, this.#context);
    this.#routes.push(route);
    this.#choice.gpu?.tuneIfNew(this.#choice.cpu, network);
    const openOnGpu = () => this.#requireGpu(route).then(() => route.runnerOn("gpu"));
    const onGpu = this.#leadFor(route) === "gpu" && (await this.#onGpu(route, openOnGpu));
    const { geometry, warmUp } = onGpu || (await route.runnerOn("cpu"));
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

  #devicesFor(route: Route, pixels: number): DeviceKind[] {
    return this.#gpuFailure ? ["cpu"] : route.devicesFor(pixels, this.#queues.cpu.isIdle);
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
    let outcome = "done" as Outcome;
    const milliseconds = await this.#queues[device]!.add(
      route.profile?.millisecondsFor(device, pixels) ?? 0,
      async () => {
        if (device === "cpu") await (await route.runnerOn("cpu")).run(inference, report);
        else outcome = (await this.#onGpu(route, () => this.#runOnGpu(tile))) ?? "for the CPU";
      },
    );
    if (outcome !== "done") return this.#runOn(outcome === "choose again" ? this.#choose(tile) : "cpu", tile);
    // Sampling runs only a part of the network.
    if (!inference.samplesGates()) route.profile?.record(device, pixels, milliseconds);
  }

  async #runOnGpu({ route, inference, report }: Tile): Promise<Outcome> {
    const gpu = this.#choice.gpu!;
    await this.#requireGpu(route);
    const valid = gpu.validFor(route.network);
    if (!valid) return "choose again";
    const runner = await route.runnerOn("gpu");
    if (runner.canRun?.(inference) === false) return "for the CPU";
    try {
      await runner.run(inference, report);
    } catch (error) {
      if (!isOverflow(error) || !usesFloat16(valid.options)) throw error;
      gpu.reportOverflow(route.network);
      return "choose again";
    }
    if (!inference.samplesGates()) this.#gpuName = valid.adapter.name;
    return "done";
  }

  /** Only a GPU that the caller has named is waited for. */
  async #requireGpu({ network }: Route): Promise<void> {
    const { cpu, gpu, insistsOnGpu } = this.#choice;
    if (insistsOnGpu) await unlessAborted(gpu!.require(cpu, network), this.#context.signal);
  }

  /** Gives nothing where the GPU fails, or has failed before in this session. */
  async #onGpu<T>({ network }: Route, work: () => Promise<T>): Promise<T | undefined> {
    if (this.#gpuFailure) return undefined;
    try {
      return await work();
    } catch (error) {
      this.#context.signal.throwIfAborted();
      this.#gpuFailure ??= messageOf(error) || "it failed";
      this.#choice.gpu!.reportFailure(network);
      const message = `WebGPU failed (${this.#gpuFailure}), so the work was done on the CPU.`;
      this.#context.notify({ code: "gpu-fallback", message });
      return undefined;
    }
  }

  /** Starts the GPU's validation once there is enough work to gain from it. */
  #offerGpu({ route: { network, profile }, inference }: Tile): void {
    const { cpu, gpu } = this.#choice;
    if (!profile || this.#gpuFailure || !gpu?.shouldOffer(network)) return;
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
    if (!this.#newest || this.#gpuFailure) return;
    const { route, inference } = this.#newest;
    const { network, profile } = route;
    if (!profile || !this.#choice.gpu!.validFor(network)) return;
    if (inference.samplesGates() || route.isShort(inference.inputPixels())) return;
    for (const device of ["cpu", "gpu"] as const) {
      if (!this.#queues[device]!.isIdle || !profile.needsMeasuring(device)) continue;
      const measuring = this.#background.run(`measure ${device}`, network, (held, context) =>
        measureCopy(inference, device, (own) => route.open(device, held, own), profile, context),
      );
      const wake = () => this.#wake();
      measuring.then(wake, wake);
    }
  }
}
