import { startableUrl } from "../api/platform.ts";

const kept = new Set<Worker>();

/**
 * Holds every worker that this one starts. While a pool of threads loads, nothing but its workers' pending
 * answers refers to it, and Firefox may then collect them. The pools are made by Emscripten's and ONNX Runtime's
 * scripts, so the constructor is the one place that sees them all.
 */
export function keepNestedWorkers(): void {
  if (typeof Worker !== "function") return;
  globalThis.Worker = class extends Worker {
    constructor(url: string | URL, options?: WorkerOptions) {
      super(startableUrl(url), options);
      kept.add(this);
    }
  };
}
