import type { Answer, FramesRequest, JobRequest, UpscaleRequest } from "../../api/protocol.ts";
import type { LoadedNetwork } from "../backends/backend.ts";
import type { Devices } from "../backends/dispatch/devices.ts";
import type { Core } from "../core/core.ts";
import type { Planner } from "../models/planner.ts";
import { defaultScale } from "./describe-run.ts";
import { LastPicture } from "./last-picture.ts";
import type { JobMonitor } from "./monitor.ts";
import { Session } from "./session.ts";
import { type Tools, upscaleFile } from "./upscale-file.ts";
import { upscaleFrames } from "./upscale-frames.ts";

/** The calls that run networks. The client sends one at a time. */
export class Jobs {
  readonly #tools: Tools;

  constructor(core: Core, planner: Planner, devices: Devices) {
    this.#tools = { core, planner, devices, lastPicture: new LastPicture(core) };
  }

  async upscale(request: UpscaleRequest, monitor: JobMonitor): Promise<Answer<"upscale">> {
    if (this.#tools.planner.lacksFiles(request.models)) return "send-model";
    return upscaleFile(this.#tools, request, monitor);
  }

  async upscaleFrames(request: FramesRequest, monitor: JobMonitor): Promise<Answer<"upscaleFrames">> {
    if (this.#tools.planner.lacksFiles(request.models)) return "send-model";
    return upscaleFrames(this.#tools, request, monitor);
  }

  async inspectModel(models: JobRequest["models"], monitor: JobMonitor): Promise<Answer<"inspectModel">> {
    const { planner } = this.#tools;
    if (planner.lacksFiles(models)) return "send-model";
    const [{ architecture, geometry, graph }] = (await planner.resolve(models, monitor)) as [LoadedNetwork];
    return {
      ...(architecture && { architecture }),
      scale: geometry.scale,
      multiplyAdds: graph?.multiplyAdds() ?? 0,
    };
  }

  /** With no picture to ask, it assumes an opaque one without noise, enlarged by the default scale. */
  async prepare(request: JobRequest, monitor: JobMonitor): Promise<Answer<"prepare">> {
    const { planner } = this.#tools;
    const { settings } = request;
    if (planner.lacksFiles(request.models)) return "send-model";
    monitor.begin("load");
    const models = await planner.resolve(request.models, monitor);
    const noise = settings.noise === "auto" ? -1 : settings.noise;
    using session = new Session(this.#tools, { models, settings, noise, wantsTiles: false }, monitor);
    const { runners, dispatcher } = await session.open(
      { factor: settings.scale ?? defaultScale(models), isLargeEnough: false },
      false,
    );
    for (const runner of runners) {
      await monitor.yield();
      await runner.warmUp?.();
    }
    await dispatcher.prepareGpu();
  }
}
