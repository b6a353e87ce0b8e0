import { naming } from "../../api/errors.ts";
import type { Answer, Argument, JobRequest } from "../../api/protocol.ts";
import type { Selector } from "../backends/selector.ts";
import type { Core } from "../core/core.ts";
import type { Planner } from "../models/planner.ts";
import { LastPicture } from "./last-picture.ts";
import { type JobMonitor, whenIdle } from "./monitor.ts";
import { openPlan } from "./open-plan.ts";
import { defaultScale, type Tools, Upscaling } from "./upscaling.ts";

/** Runs one job at a time, and tries the GPU between them. */
export class Jobs {
  readonly #tools: Tools;
  #stopIdleWork: (() => Promise<void>) | undefined;

  constructor(core: Core, planner: Planner, selector: Selector) {
    this.#tools = { core, planner, selector, lastPicture: new LastPicture(core) };
  }

  async upscale(request: Argument<"upscale">, monitor: JobMonitor): Promise<Answer<"upscale">> {
    await this.#stopIdleWork?.();
    const { lastPicture, planner, selector } = this.#tools;
    const about = await naming(request.picture.name, () => lastPicture.describe(request.picture));
    monitor.chargeTo("load");
    const upscaling = new Upscaling(
      this.#tools,
      request,
      monitor,
      about,
      await planner.resolve(request.model, monitor),
    );
    const result = await upscaling.run();
    const { networks } = upscaling;
    if (request.settings.backend === "auto")
      this.#stopIdleWork = whenIdle((idle) => selector.tryGpu(networks, idle));
    return result;
  }

  /** With no picture to ask, it assumes an opaque one without noise, enlarged by the default scale. */
  async prepare(request: JobRequest, monitor: JobMonitor): Promise<undefined> {
    await this.#stopIdleWork?.();
    const { settings } = request;
    monitor.begin("load");
    const model = await this.#tools.planner.resolve(request.model, monitor);
    const factor = settings.scale ?? defaultScale(model);
    const noise = settings.noise === "auto" ? -1 : settings.noise;
    const plan = await this.#tools.planner.plan(
      model,
      { factor, noise, isNoiseAutomatic: settings.noise === "auto", alpha: false },
      monitor,
    );
    const { runners, networks } = await openPlan(this.#tools.selector, plan, settings, monitor);
    monitor.report("load", 1);
    for (const runner of runners) {
      await monitor.yield();
      runner.warmUp?.();
    }
    if (settings.backend !== "auto") return;
    await this.#tools.selector.tryGpu(networks, monitor);
    // If the GPU has just won, this makes it ready.
    await openPlan(this.#tools.selector, plan, settings, monitor);
  }
}
