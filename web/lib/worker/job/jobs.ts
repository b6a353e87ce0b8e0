import type { Answer, JobRequest, UpscaleRequest } from "../../api/protocol.ts";
import type { Selector } from "../backends/selector.ts";
import type { Core } from "../core/core.ts";
import type { Planner } from "../models/planner.ts";
import { LastPicture } from "./last-picture.ts";
import type { JobMonitor } from "./monitor.ts";
import { Session } from "./session.ts";
import { defaultScale, type Tools, upscaleFile } from "./upscale-file.ts";

/** The calls that run networks. The client sends one at a time. */
export class Jobs {
  readonly #tools: Tools;

  constructor(core: Core, planner: Planner, selector: Selector) {
    this.#tools = { core, planner, selector, lastPicture: new LastPicture(core) };
  }

  async upscale(request: UpscaleRequest, monitor: JobMonitor): Promise<Answer<"upscale">> {
    if (this.#tools.planner.lacksFiles(request.model)) return "send-model";
    return upscaleFile(this.#tools, request, monitor);
  }

  /** With no picture to ask, it assumes an opaque one without noise, enlarged by the default scale. */
  async prepare(request: JobRequest, monitor: JobMonitor): Promise<Answer<"prepare">> {
    const { planner, selector } = this.#tools;
    const { settings } = request;
    if (planner.lacksFiles(request.model)) return "send-model";
    monitor.begin("load");
    const model = await planner.resolve(request.model, monitor);
    const noise = settings.noise === "auto" ? -1 : settings.noise;
    using session = new Session(this.#tools, { model, settings, noise, wantsTiles: false }, monitor);
    const { runners, networks } = await session.open(settings.scale ?? defaultScale(model), false);
    for (const runner of runners) {
      await monitor.yield();
      runner.warmUp?.();
    }
    if (settings.backend === "auto") await selector.tryGpu(networks, monitor);
  }
}
