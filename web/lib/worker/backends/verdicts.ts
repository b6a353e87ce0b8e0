/** What is known of a GPU for a kind of network, kept for later visits. */

import { isNode } from "../../api/platform.ts";
import type { BackendName } from "../../api/types.ts";
import { withCache } from "../cache.ts";

/** Its number is the version of what it stores: a Verdict as JSON, under the back end, the thread count and the kind. */
const CACHE_NAME = "kakudai-gpu-v1";

export interface Verdict {
  /** The adapter and the browser that were tried. */
  device: string;
  /** Whether it is both right and faster than the CPU. It is absent until they have raced. */
  gpuWins?: boolean;
  tuning?: string;
}

export interface VerdictStore {
  read(path: string): Promise<Verdict | undefined>;
  write(path: string, verdict: Verdict): Promise<void>;
}

const inBrowser: VerdictStore = {
  read: (path) =>
    withCache(CACHE_NAME, async (cache) => (await cache.match(`${location.origin}/${path}`))?.json()),
  write: (path, verdict) =>
    withCache(CACHE_NAME, (cache) =>
      cache.put(`${location.origin}/${path}`, new Response(JSON.stringify(verdict))),
    ),
};

export async function openVerdictStore(): Promise<VerdictStore> {
  return isNode ? (await import("../../node/json-cache.ts")).jsonCache<Verdict>("gpu-v1") : inBrowser;
}

export class Verdicts {
  readonly #store: VerdictStore;
  readonly #threads: number;
  /** For where nothing can be stored. */
  readonly #made = new Map<string, Verdict>();

  constructor(store: VerdictStore, threads: number) {
    this.#store = store;
    this.#threads = threads;
  }

  async get(backend: BackendName, kind: string): Promise<Verdict | undefined> {
    const path = this.#pathOf(backend, kind);
    return this.#made.get(path) ?? this.#store.read(path);
  }

  async set(backend: BackendName, kind: string, verdict: Verdict): Promise<void> {
    const path = this.#pathOf(backend, kind);
    this.#made.set(path, verdict);
    await this.#store.write(path, verdict);
  }

  /** ONNX Runtime's verdicts have been stored under plain "gpu" since it was the only way to one. */
  #pathOf(backend: BackendName, kind: string): string {
    return `${backend === "ort-webgpu" ? "gpu" : backend}/${this.#threads}/${encodeURIComponent(kind)}`;
  }
}
