import { settingsOf } from "../../web/lib/api/settings.ts";
import type { UpscaleOptions } from "../../web/lib/api/types.ts";
import { createFolderStore } from "../../web/lib/node/folder-store.ts";
import { receiveInNode } from "../../web/lib/node/receive-in-node.ts";
import { Devices } from "../../web/lib/worker/backends/dispatch/devices.ts";
import type { StoredProfile } from "../../web/lib/worker/backends/dispatch/profile-store.ts";
import { createBackends } from "../../web/lib/worker/backends/dispatch/registry.ts";
import type { Core } from "../../web/lib/worker/core/core.ts";
import { Jobs } from "../../web/lib/worker/job/jobs.ts";
import { JobMonitor } from "../../web/lib/worker/job/monitor.ts";
import { Networks } from "../../web/lib/worker/models/networks.ts";
import { Planner } from "../../web/lib/worker/models/planner.ts";

export const receive = receiveInNode(() => import("../../web/lib/node/node-fetch.ts"));

export const quietMonitor = () => new JobMonitor(new AbortController().signal, () => {});

/** A worker's parts on this thread, with any back ends, and with profiles that stay in `stored`. */
export function workerParts(
  core: Core,
  backends = createBackends(core, {}),
  stored = new Map<string, StoredProfile>(),
) {
  const store = {
    read: async (path) => structuredClone(stored.get(path)),
    write: async (path, profile) => void stored.set(path, structuredClone(profile)),
  };
  const devices = new Devices(core, backends, store, true);
  const planner = new Planner(new Networks(core, backends["ort-wasm"], devices, createFolderStore(receive)));
  const jobs = new Jobs(core, planner, devices);
  const requestOf = ({ model, ...options }: UpscaleOptions) => ({
    models: [model ?? []]
      .flat()
      .map((each) => (typeof each === "object" ? { id: "own", name: "own", files: each as never } : each)),
    settings: settingsOf(options),
  });
  let pictures = 0;
  return {
    backends,
    tools: { core, planner, devices },
    store,
    stored,
    prepare: (options: UpscaleOptions, monitor = quietMonitor()) => jobs.prepare(requestOf(options), monitor),
    upscale: (content: Uint8Array<ArrayBuffer>, options: UpscaleOptions, monitor = quietMonitor()) =>
      jobs.upscale(
        { ...requestOf(options), picture: { id: pictures++, name: undefined, content }, wantsTiles: false },
        monitor,
      ),
    /** The first network of a job at 2×. */
    async networkOf(options: UpscaleOptions) {
      const models = await planner.resolve(requestOf(options).models, quietMonitor());
      return (await planner.plan(models, { factor: 2, noise: -1, alpha: false }, quietMonitor())).passes[0]!
        .colour;
    },
  };
}
