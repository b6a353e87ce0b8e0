import { unlessAborted } from "../api/abort.ts";
import { naming } from "../api/errors.ts";
import type { Answer, Argument, Method, StartUp } from "../api/protocol.ts";
import { setAssetUrls } from "./assets.ts";
import { Devices } from "./backends/dispatch/devices.ts";
import { openProfileStore } from "./backends/dispatch/profile-store.ts";
import { createBackends } from "./backends/dispatch/registry.ts";
import { FrameReaders } from "./codecs/frame-readers.ts";
import { inspect } from "./codecs/input.ts";
import { stillOfFrame } from "./codecs/raw-frame.ts";
import { loadCore } from "./core/load-core.ts";
import { Jobs } from "./job/jobs.ts";
import type { JobMonitor } from "./job/monitor.ts";
import { installedModels, keepModel } from "./models/installed-models.ts";
import { Networks } from "./models/networks.ts";
import { openStore } from "./models/open-store.ts";
import { Planner } from "./models/planner.ts";

/** What a started worker does for each call. */
export type Service = { description: Answer<"start"> } & {
  [M in Exclude<Method, "start">]: (argument: Argument<M>, monitor: JobMonitor) => Promise<Answer<M>>;
};

/** Puts the worker's parts together. */
export async function startService({
  assetUrls,
  threads,
  modelsUrl,
  gpu,
  unstable,
}: StartUp): Promise<Service> {
  setAssetUrls(assetUrls);
  const core = await loadCore(threads, unstable);
  const store = await openStore(modelsUrl);
  const backends = createBackends(core, unstable);
  const devices = new Devices(core, backends, await openProfileStore(), gpu);
  const jobs = new Jobs(
    core,
    new Planner(new Networks(core, backends["ort-wasm"], devices, store), store),
    devices,
  );
  const frameReaders = new FrameReaders(core);
  if (unstable.trace) core.startTrace();

  return {
    description: { build: core.build, threads: core.threads },
    upscale: (request, monitor) => jobs.upscale(request, monitor),
    upscaleFrames: (request, monitor) => jobs.upscaleFrames(request, monitor),
    stillOfFrame: (frame) => stillOfFrame(core, frame),
    prepare: (request, monitor) => jobs.prepare(request, monitor),
    inspectModel: (model, monitor) => jobs.inspectModel(model, monitor),
    inspect: (file, monitor) => naming(file.name, () => inspect(core, file, monitor)),
    readFrame: (request, { signal }) =>
      naming(request.picture?.name, () => unlessAborted(frameReaders.read(request), signal)),
    keepModel: (name, monitor) => keepModel(store, name, monitor),
    models: () => installedModels(store, devices),
    async diagnose() {
      const trace = core.takeTrace();
      if (unstable.trace) core.startTrace();
      const [heapBytes, allocatedBytes] = [core.heapBytes(), core.allocatedBytes()];
      return { heapBytes, allocatedBytes, engine: backends.engine.statistics(), trace };
    },
  };
}
