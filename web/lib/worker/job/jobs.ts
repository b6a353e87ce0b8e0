import { naming } from "../../api/errors.ts";
import { checkOutput } from "../../api/limits.ts";
import type { Answer, Argument, JobRequest } from "../../api/protocol.ts";
import { DEFAULT_SCALE, frame } from "../../api/sizes.ts";
import type { Notice } from "../../api/types.ts";
import type { Selector } from "../backends/selector.ts";
import { inspectPicture } from "../codecs/input.ts";
import type { Core } from "../core/core.ts";
import type { Model, Planner } from "../models/planner.ts";
import { LastPicture } from "./last-picture.ts";
import { type JobMonitor, whenIdle } from "./monitor.ts";
import { openPlan } from "./open-plan.ts";
import { render } from "./render.ts";

const SINGLE_THREAD: Notice = {
  code: "single-thread",
  message:
    "This ran on one thread, because the page is not cross-origin isolated. Serve it over HTTPS or from " +
    "localhost, with Cross-Origin-Opener-Policy: same-origin and Cross-Origin-Embedder-Policy: require-corp.",
};

/** A user's network that cannot enlarge would fail at the usual default. */
function defaultScale(model: Model): number {
  return typeof model === "object" && model.geometry.scale === 1 ? 1 : DEFAULT_SCALE;
}

/** Takes each job through its stages, one job at a time. */
export class Jobs {
  readonly #core: Core;
  readonly #planner: Planner;
  readonly #selector: Selector;
  readonly #lastPicture: LastPicture;
  #stopIdleWork: (() => Promise<void>) | undefined;

  constructor(core: Core, planner: Planner, selector: Selector) {
    this.#core = core;
    this.#planner = planner;
    this.#selector = selector;
    this.#lastPicture = new LastPicture(core);
  }

  async upscale(request: Argument<"upscale">, monitor: JobMonitor): Promise<Answer<"upscale">> {
    await this.#stopIdleWork?.();
    const { picture: file, settings } = request;
    const info = await naming(file.name, () => inspectPicture(this.#core, file.content));
    monitor.chargeTo("load");
    const model = await this.#planner.resolve(request.model, monitor);
    const framing = await naming(file.name, () => {
      const framing = frame(info, { ...settings, scale: settings.scale ?? defaultScale(model) });
      checkOutput(framing.window, settings.format);
      return framing;
    });
    const noise = settings.noise === "auto" ? info.noise : settings.noise;
    const usesNetworks =
      typeof model === "object" || (model !== "nearest" && (framing.factor > 1 || noise >= 0));

    monitor.begin("decode");
    const { picture, notices } = await naming(file.name, () =>
      this.#lastPicture.open(file, settings, usesNetworks),
    );
    for (const notice of notices) monitor.notify(notice);

    monitor.begin("load");
    const alpha = settings.alpha === "network" && picture.hasAlpha();
    const plan = await this.#planner.plan(model, { factor: framing.factor, noise, alpha }, monitor);
    const opened = await openPlan(this.#selector, plan, settings, monitor);
    monitor.report("load", 1);

    const scale = framing.output.width / info.width;
    const blob = await naming(file.name, () =>
      render(this.#core, request, { picture, framing, scale, plan: opened }, monitor),
    );
    if (this.#core.build === "single" && usesNetworks) monitor.notify(SINGLE_THREAD);
    const { name: backend, gpuName: gpu } = opened.executor;
    const engineRefusal = opened.networks.find((network) => network.engineRefusal)?.engineRefusal;
    if (settings.backend === "auto") {
      this.#stopIdleWork = whenIdle((idle) => this.#selector.tryGpu(opened.networks, idle));
    }
    return {
      blob,
      width: framing.window.width,
      height: framing.window.height,
      model: plan.model,
      noise: plan.noise,
      backend,
      ...(gpu && { gpu }),
      ...(engineRefusal && { engineRefusal }),
      threads: this.#core.threads,
      notices: monitor.notices,
      timings: monitor.timings(),
    };
  }

  /** With no picture to ask, it assumes an opaque one without noise, enlarged by the default scale. */
  async prepare(request: JobRequest, monitor: JobMonitor): Promise<undefined> {
    await this.#stopIdleWork?.();
    const { settings } = request;
    monitor.begin("load");
    const model = await this.#planner.resolve(request.model, monitor);
    const factor = settings.scale ?? defaultScale(model);
    const noise = settings.noise === "auto" ? -1 : settings.noise;
    const plan = await this.#planner.plan(model, { factor, noise, alpha: false }, monitor);
    const { runners, networks } = await openPlan(this.#selector, plan, settings, monitor);
    monitor.report("load", 1);
    for (const runner of runners) {
      await monitor.yield();
      runner.warmUp?.();
    }
    if (settings.backend !== "auto") return;
    await this.#selector.tryGpu(networks, monitor);
    // If the GPU has just won, this makes it ready.
    await openPlan(this.#selector, plan, settings, monitor);
  }
}
