/** What the calls that run a session share. */

import { DEFAULT_SCALE } from "../../api/sizes.ts";
import type { Notice } from "../../api/types.ts";
import type { Core } from "../core/core.ts";
import type { Model } from "../models/planner.ts";
import type { JobMonitor } from "./monitor.ts";
import type { Session } from "./session.ts";

/** A user's network that cannot enlarge would fail at the usual default. */
export function defaultScale(models: Model[]): number {
  const model = models.at(-1);
  return typeof model === "object" && model.geometry.scale === 1 ? 1 : DEFAULT_SCALE;
}

function singleThread(): Notice {
  const message = globalThis.crossOriginIsolated
    ? "This ran on one thread, because this browser's threads are missing or have failed."
    : "This ran on one thread, because the page is not cross-origin isolated. Serve it over HTTPS or from " +
      "localhost, with Cross-Origin-Opener-Policy: same-origin and Cross-Origin-Embedder-Policy: require-corp.";
  return { code: "single-thread", message };
}

/** The part of a result that says how it was made. */
export function describeRun(core: Core, { model: { plan, opened } }: Session, monitor: JobMonitor) {
  if (core.build === "single" && plan.passes.length > 0) monitor.notify(singleThread());
  const { backendName: backend, gpuName: gpu, whyNoGpu } = opened.dispatcher;
  const engineRefusal = opened.networks.find((network) => network.engineRefusal)?.engineRefusal;
  const checkpoint = opened.networks.findLast((network) => network.architecture);
  return {
    model: plan.model,
    ...(checkpoint && { architecture: checkpoint.architecture, modelScale: checkpoint.geometry.scale }),
    passes: plan.passes.length,
    noise: plan.noise,
    backend,
    ...(gpu && { gpu }),
    ...(whyNoGpu && { whyNoGpu }),
    ...(engineRefusal && { engineRefusal }),
    threads: core.threads,
    notices: monitor.notices,
    timings: monitor.timings(),
  };
}
