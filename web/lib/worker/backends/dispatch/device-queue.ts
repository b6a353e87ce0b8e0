import pLimit, { type LimitFunction } from "p-limit";
import type { Backend } from "../backend.ts";

/** The tiles of one job that a device is running or has yet to run. */
export class DeviceQueue {
  readonly backend: Backend;
  readonly #limit: LimitFunction;
  #length = 0;
  #expectedMilliseconds = 0;
  /** When the last tile ended, or the device stopped being idle. */
  #since = 0;

  constructor(backend: Backend) {
    this.backend = backend;
    this.#limit = pLimit(backend.inFlight);
  }

  get isIdle(): boolean {
    return this.#length === 0;
  }

  /** Whether another tile would start at once. */
  get hasCapacity(): boolean {
    return this.#length < this.backend.inFlight;
  }

  /** The milliseconds until it is expected to be idle. */
  get backlog(): number {
    return this.isIdle ? 0 : Math.max(this.#expectedMilliseconds - (performance.now() - this.#since), 0);
  }

  /** Gives the tile's milliseconds. They count from the end of the tile before, as a GPU has two in flight. */
  async add(expectedMilliseconds: number, run: () => Promise<void>): Promise<number> {
    const expected = Number.isFinite(expectedMilliseconds) ? expectedMilliseconds : 0;
    if (this.isIdle) this.#since = performance.now();
    this.#length++;
    this.#expectedMilliseconds += expected;
    try {
      await this.#limit(run);
      return performance.now() - this.#since;
    } finally {
      this.#length--;
      this.#expectedMilliseconds -= expected;
      this.#since = performance.now();
    }
  }
}
