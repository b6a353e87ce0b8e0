import pLimit from "p-limit";
import { whenAborted } from "../api/abort.ts";

/** The reason with which background work is asked to make way. */
class Displaced extends Error {}

type Work<T> = (signal: AbortSignal) => Promise<T>;

/** Runs jobs one at a time, in the order of their coming. */
export class Queue {
  readonly #oneAtATime = pLimit(1);
  readonly #background = new Set<AbortController>();

  run<T>(work: Work<T>, signal: AbortSignal): Promise<T> {
    for (const turn of this.#background) turn.abort(new Displaced());
    return this.#append(work, signal);
  }

  /** For work that gives way to any job that comes after it, and then starts again. */
  async runInBackground<T>(work: Work<T>, signal: AbortSignal): Promise<T> {
    for (;;) {
      const turn = new AbortController();
      const stopListening = whenAborted(signal, () => turn.abort(signal.reason));
      this.#background.add(turn);
      try {
        return await this.#append(work, turn.signal);
      } catch (error) {
        if (!(error instanceof Displaced)) throw error;
      } finally {
        this.#background.delete(turn);
        stopListening();
      }
    }
  }

  #append<T>(work: Work<T>, signal: AbortSignal): Promise<T> {
    return this.#oneAtATime(() => {
      signal.throwIfAborted();
      return work(signal);
    });
  }
}
