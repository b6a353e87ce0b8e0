import { MOST_SUBMISSIONS } from "./workspace.ts";

/** Long enough to keep a GPU busy. The screen waits no longer, and a driver resets a GPU only after 2 s. */
const SUBMISSION_MILLISECONDS = 100;
/** In multiply-adds. Even a software adapter does these in about that time. */
const FIRST_WORK = 1e8;
/** A time that a busy worker has measured may be far too short. */
const MOST_GROWTH = 4;
const FADING = 0.75;

/** Sizes submissions by the device's measured speed, and holds them back while enough are out. */
export class Pacer {
  readonly #out: Promise<unknown>[] = [];
  #work = 0;
  #milliseconds = 0;
  #largest = 0;
  #lastEnd = Number.NEGATIVE_INFINITY;

  /** The multiply-adds that the next submission may have. */
  get budget(): number {
    const measured = (SUBMISSION_MILLISECONDS * this.#work) / Math.max(this.#milliseconds, 1);
    return Math.max(Math.min(measured, MOST_GROWTH * this.#largest), FIRST_WORK);
  }

  async whenFree(): Promise<void> {
    while (this.#out.length >= MOST_SUBMISSIONS) await Promise.race(this.#out);
  }

  async whenIdle(): Promise<void> {
    await Promise.all(this.#out);
  }

  /** Learns from a submission that has just been made. */
  watch(submission: Promise<unknown>, work: number): void {
    const start = performance.now();
    const learn = () => {
      const end = performance.now();
      this.#work = FADING * this.#work + work;
      this.#milliseconds = FADING * this.#milliseconds + end - Math.max(start, this.#lastEnd);
      this.#largest = Math.max(this.#largest, work);
      this.#lastEnd = end;
    };
    const ended: Promise<unknown> = submission
      .then(learn, () => undefined)
      .then(() => this.#out.splice(this.#out.indexOf(ended), 1));
    this.#out.push(ended);
  }
}
