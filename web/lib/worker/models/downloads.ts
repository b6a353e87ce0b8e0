import { unlessAborted } from "../../api/abort.ts";
import type { CatalogueFile } from "../../api/catalogue.ts";
import type { ModelStore } from "../../api/model-store.ts";

/** For progress alone. The files of no pinned size are swin_unet's. */
const UNPINNED_BYTES = 19_000_000;

/** A download that an earlier job left, and that is silent for this long, may be why the user cancelled. */
const STALLED_MILLISECONDS = 2000;

interface Download {
  content: Promise<Uint8Array<ArrayBuffer>>;
  stop: AbortController;
  count: number;
  /** Settles when the next bytes come. */
  advance(): Promise<unknown>;
}

/**
 * Reads model files for one job at a time. A download outlives a cancelled job, because the next one often
 * wants the same file: a preview gives way to the real job.
 */
export class Downloads {
  readonly #store: ModelStore;
  readonly #running = new Map<string, Download>();
  #onBytes: (() => void) | undefined;

  constructor(store: ModelStore) {
    this.#store = store;
  }

  /** Stops the downloads of all other files. `report` takes the part that has come, from 0 to 1. */
  async read(
    files: CatalogueFile[],
    signal: AbortSignal,
    report: (fraction: number) => void,
  ): Promise<Uint8Array<ArrayBuffer>[]> {
    this.#keepOnly(files);
    const downloads = await unlessAborted(Promise.all(files.map((file) => this.#join(file))), signal);
    const total = files.reduce((sum, file) => sum + (file.bytes ?? UNPINNED_BYTES), 0);
    this.#onBytes = () => report(downloads.reduce((sum, download) => sum + download.count, 0) / total);
    try {
      return await unlessAborted(Promise.all(downloads.map((download) => download.content)), signal);
    } catch (error) {
      // What broke one download may be breaking the others, so the next job starts afresh.
      if (!signal.aborted) this.#keepOnly([]);
      throw error;
    } finally {
      this.#onBytes = undefined;
    }
  }

  async #join(file: CatalogueFile): Promise<Download> {
    const left = this.#running.get(file.path);
    if (!left) return this.#start(file);
    const stall = new Promise((resolve) => setTimeout(resolve, STALLED_MILLISECONDS, "stalled"));
    const outcome = await Promise.race([left.advance(), left.content.catch(() => "stalled"), stall]);
    if (outcome !== "stalled") return left;
    left.stop.abort();
    const newer = this.#running.get(file.path);
    return newer && newer !== left ? newer : this.#start(file);
  }

  #keepOnly(files: CatalogueFile[]): void {
    for (const [path, download] of this.#running) {
      if (files.some((file) => file.path === path)) continue;
      this.#running.delete(path);
      download.stop.abort();
    }
  }

  #start(file: CatalogueFile): Download {
    const stop = new AbortController();
    const waiting: ((count: number) => void)[] = [];
    const onBytes = (count: number) => {
      download.count = count;
      for (const wake of waiting.splice(0)) wake(count);
      this.#onBytes?.();
    };
    const content = this.#store.read(file, { signal: stop.signal, onBytes }).finally(() => {
      if (!stop.signal.aborted) this.#running.delete(file.path);
    });
    // Its job may be gone by the time that it fails.
    content.catch(() => undefined);
    const download = {
      content,
      stop,
      count: 0,
      advance: () => new Promise((resolve) => waiting.push(resolve)),
    };
    this.#running.set(file.path, download);
    return download;
  }
}
