import type { DeviceKind, Tuning } from "../backend.ts";

/** The slower device works only if it adds this share of the faster one's speed. */
const LEAST_SHARE = 0.25;
/** A device that has lost is measured again once the other has worked this long without it. */
const RETRY_MILLISECONDS = 30_000;
/** What the earlier tiles still weigh when another is recorded. */
const DECAY = 0.75;
/** New figures are saved after this much work, so that a batch of small pictures does not write for each. */
const SAVE_MILLISECONDS = 1000;

/** Decayed sums over a device's latest tiles. */
interface Throughput {
  pixels: number;
  milliseconds: number;
  /** How long the other device has worked since. */
  unusedMilliseconds: number;
}

export type Figures = { [D in DeviceKind]?: Throughput } & { tuning?: Tuning };

const otherThan = (device: DeviceKind) => (device === "cpu" ? "gpu" : "cpu");

/** The speeds of the CPU and of one GPU back end on one kind of network, as real tiles have shown them. */
export class Profile {
  #figures: Figures = {};
  #write: ((figures: Figures) => void) | undefined;
  #unsavedMilliseconds = 0;
  /** Since this worker started. */
  workedMilliseconds = 0;

  /** Adds the figures of earlier visits, once the adapter is known. This worker's own are newer, and stay. */
  connect(stored: Figures | undefined, write: (figures: Figures) => void): void {
    this.#figures = { ...stored, ...this.#figures };
    this.#write = write;
  }

  get tuning(): Tuning | undefined {
    return this.#figures.tuning;
  }

  /** A GPU that has lost is due again, as it now has faster kernels. */
  setTuning(tuning: Tuning): void {
    this.#figures.tuning = tuning;
    if (this.#figures.gpu) this.#figures.gpu.unusedMilliseconds = RETRY_MILLISECONDS;
    this.#save();
  }

  isMeasured(device: DeviceKind): boolean {
    return this.#figures[device] !== undefined;
  }

  /** Infinite for a device that is not measured. */
  millisecondsFor(device: DeviceKind, pixels: number): number {
    return pixels / this.#speedOf(device);
  }

  isWorthUsing(device: DeviceKind): boolean {
    const speed = this.#speedOf(device);
    return speed > 0 && speed >= LEAST_SHARE * this.#speedOf(otherThan(device));
  }

  /** Whether a device that gets no tiles should be measured on a copy of one. */
  needsMeasuring(device: DeviceKind): boolean {
    const unused = this.#figures[device]?.unusedMilliseconds ?? Number.POSITIVE_INFINITY;
    return !this.isWorthUsing(device) && unused >= RETRY_MILLISECONDS;
  }

  /** Takes in a tile of a job. */
  record(device: DeviceKind, pixels: number, milliseconds: number): void {
    const earlier = this.#figures[device];
    this.#figures[device] = {
      pixels: DECAY * (earlier?.pixels ?? 0) + pixels,
      milliseconds: DECAY * (earlier?.milliseconds ?? 0) + milliseconds,
      unusedMilliseconds: 0,
    };
    const other = this.#figures[otherThan(device)];
    if (other) other.unusedMilliseconds += milliseconds;
    this.workedMilliseconds += milliseconds;
    this.#unsavedMilliseconds += milliseconds;
    if (!earlier || this.#unsavedMilliseconds >= SAVE_MILLISECONDS) this.#save();
  }

  /** Takes a new measurement in place of all before. A device that did not finish has done no pixels. */
  replace(device: DeviceKind, pixels: number, milliseconds: number): void {
    this.#figures[device] = { pixels, milliseconds, unusedMilliseconds: 0 };
    this.#save();
  }

  /** In pixels a millisecond. Browsers round their clocks, at worst to nothing. */
  #speedOf(device: DeviceKind): number {
    const own = this.#figures[device];
    return own ? own.pixels / Math.max(own.milliseconds, 0.1) : 0;
  }

  #save(): void {
    this.#unsavedMilliseconds = 0;
    const { cpu, tuning } = this.#figures;
    // Without the CPU's speed, a later visit would take any GPU for the faster device.
    this.#write?.(cpu ? this.#figures : { tuning });
  }
}
