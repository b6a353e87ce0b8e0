import { createUpscaler, type Upscaler } from "kakudai";

export class OutOfTime extends Error {}

/**
 * An upscaler whose work ends at a time limit, or on `stop`. It is then replaced: a cancelled job may go on for
 * seconds, and a GPU's validation for longer, which would slow the next job that is timed.
 */
export class LimitedUpscaler {
  readonly #stop: AbortSignal;
  #upscaler: Promise<Upscaler> | undefined;

  constructor(stop: AbortSignal) {
    this.#stop = stop;
  }

  async use<T>(work: (upscaler: Upscaler) => Promise<T>, milliseconds?: number): Promise<T> {
    this.#stop.throwIfAborted();
    if (milliseconds !== undefined && milliseconds <= 0) throw new OutOfTime();
    let interrupt: (reason: unknown) => void;
    const interrupted = new Promise<never>((_, reject) => (interrupt = reject));
    const onStop = () => interrupt(this.#stop.reason);
    const timer = milliseconds && setTimeout(() => interrupt(new OutOfTime()), milliseconds);
    this.#stop.addEventListener("abort", onStop);
    try {
      this.#upscaler ??= createUpscaler();
      return await Promise.race([this.#upscaler.then(work), interrupted]);
    } catch (error) {
      this.close();
      throw error;
    } finally {
      clearTimeout(timer);
      this.#stop.removeEventListener("abort", onStop);
    }
  }

  close(): void {
    this.#upscaler?.then((upscaler) => upscaler.dispose()).catch(() => undefined);
    this.#upscaler = undefined;
  }
}
