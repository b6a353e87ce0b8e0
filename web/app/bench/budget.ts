/** The time that a run may take. */

/** With the downloads on a good connection, that is under a minute. */
const DEFAULT_SECONDS = 50;
const MOST_SECONDS = 3600;

/** `?seconds=120` gives a slow device time for more models. */
export function budgetSeconds(query: string): number {
  const seconds = Number(new URLSearchParams(query).get("seconds"));
  return seconds > 0 ? Math.min(seconds, MOST_SECONDS) : DEFAULT_SECONDS;
}

/** In milliseconds. It runs from when it is made. */
export class Budget {
  readonly total: number;
  #end: number;
  #pausedAt: number | undefined;

  constructor(total: number) {
    this.total = total;
    this.#end = performance.now() + total;
  }

  get left(): number {
    return Math.max(0, this.#end - (this.#pausedAt ?? performance.now()));
  }

  /** Does not count the time until `download` ends, or says that only computing is left of it. */
  async excluding(download: (resume: () => void) => Promise<void>): Promise<void> {
    const resume = () => {
      if (this.#pausedAt !== undefined) this.#end += performance.now() - this.#pausedAt;
      this.#pausedAt = undefined;
    };
    this.#pausedAt = performance.now();
    await download(resume).finally(resume);
  }
}
