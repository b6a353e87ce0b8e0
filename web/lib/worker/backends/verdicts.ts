/** Whether the GPU beat the CPU on a network, kept in the browser for later visits. */

import { withCache } from "../cache.ts";

/** Its number is the version of what it stores: a Verdict as JSON, under the network and the thread count. */
const CACHE_NAME = "kakudai-gpu-v1";

export interface Verdict {
  /** The adapter and the browser that were tried. */
  device: string;
  gpuWins: boolean;
}

export class Verdicts {
  readonly #threads: number;
  /** For where the browser stores nothing. */
  readonly #made = new Map<string, Verdict>();

  constructor(threads: number) {
    this.#threads = threads;
  }

  async get(network: string): Promise<Verdict | undefined> {
    return (
      this.#made.get(network) ??
      withCache(CACHE_NAME, async (cache) => (await cache.match(this.#address(network)))?.json())
    );
  }

  async set(network: string, verdict: Verdict): Promise<void> {
    this.#made.set(network, verdict);
    await withCache(CACHE_NAME, (cache) => cache.put(this.#address(network), Response.json(verdict)));
  }

  #address(network: string): string {
    return `${location.origin}/gpu/${this.#threads}/${encodeURIComponent(network)}`;
  }
}
