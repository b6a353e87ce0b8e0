import { naming } from "../../api/errors.ts";
import { checkFrames, checkOutput } from "../../api/limits.ts";
import type { Answer, Argument } from "../../api/protocol.ts";
import { DEFAULT_SCALE, type Framing, frame, pixelAspectOf } from "../../api/sizes.ts";
import type { NoiseLevel, Notice, Size } from "../../api/types.ts";
import type { Selector } from "../backends/selector.ts";
import { ColourAdapter } from "../codecs/colour.ts";
import { type Description, withInput } from "../codecs/input.ts";
import { gainMapDropped, Output } from "../codecs/output.ts";
import type { Core, Picture, PictureSummary } from "../core/core.ts";
import type { Model, Plan, Planner } from "../models/planner.ts";
import { type LastPicture, type Treatment, treat, treatmentFor } from "./last-picture.ts";
import type { JobMonitor } from "./monitor.ts";
import { type OpenPlan, openPlan } from "./open-plan.ts";
import { type Recipe, renderPicture, type Stage } from "./render.ts";
import { renderAnimation, renderPages } from "./sequences.ts";
import { chooseTarget, type Target } from "./target.ts";

/** Enough for the boxes in which a HEIC or AVIF file lists its pictures. */
const CONTAINER_HEADER_BYTES = 1 << 16;

function singleThread(): Notice {
  const message = globalThis.crossOriginIsolated
    ? "This ran on one thread, because this browser's threads are missing or have failed."
    : "This ran on one thread, because the page is not cross-origin isolated. Serve it over HTTPS or from " +
      "localhost, with Cross-Origin-Opener-Policy: same-origin and Cross-Origin-Embedder-Policy: require-corp.";
  return { code: "single-thread", message };
}

/** A user's network that cannot enlarge would fail at the usual default. */
export function defaultScale(model: Model): number {
  return typeof model === "object" && model.geometry.scale === 1 ? 1 : DEFAULT_SCALE;
}

export interface Tools {
  core: Core;
  planner: Planner;
  selector: Selector;
  lastPicture: LastPicture;
}

/** Carries a failure of the model past the naming of the picture, which is not to blame. */
class ModelFailure {
  readonly error: unknown;

  constructor(error: unknown) {
    this.error = error;
  }
}

/** One call of `upscale`, from the checks on its header to its file. */
export class Upscaling {
  readonly #tools: Tools;
  readonly #request: Argument<"upscale">;
  readonly #monitor: JobMonitor;
  readonly #model: Model;
  readonly #summary: PictureSummary;
  readonly #sourceFormat: string;
  readonly #noise: NoiseLevel;
  readonly #target: Target;
  #latest: { plan: Plan; opened: OpenPlan } | undefined;

  constructor(
    tools: Tools,
    request: Argument<"upscale">,
    monitor: JobMonitor,
    about: Description,
    model: Model,
  ) {
    this.#tools = tools;
    this.#request = request;
    this.#monitor = monitor;
    this.#model = model;
    this.#summary = about.summary;
    this.#sourceFormat = about.info.format;
    this.#noise = request.settings.noise === "auto" ? about.info.noise : request.settings.noise;
    this.#target = chooseTarget(about, request.settings);
  }

  /** The networks that ran last. */
  get networks() {
    return this.#latest!.opened.networks;
  }

  async run(): Promise<Answer<"upscale">> {
    const monitor = this.#monitor;
    const { blob, size } = await naming(this.#request.picture.name, () => this.#render()).catch((thrown) => {
      throw thrown instanceof ModelFailure ? thrown.error : thrown;
    });
    const { plan, opened } = this.#latest!;
    const { core } = this.#tools;
    if (core.build === "single" && plan.passes.length > 0) monitor.notify(singleThread());
    const { name: backend, gpuName: gpu } = opened.executor;
    const engineRefusal = opened.networks.find((network) => network.engineRefusal)?.engineRefusal;
    return {
      blob,
      ...size,
      format: this.#target.format,
      frames: this.#target.frames,
      model: plan.model,
      passes: plan.passes.length,
      noise: plan.noise,
      backend,
      ...(gpu && { gpu }),
      ...(engineRefusal && { engineRefusal }),
      threads: core.threads,
      notices: monitor.notices,
      timings: monitor.timings(),
    };
  }

  get #written() {
    return this.#request.picture.size ? "rgba" : this.#target.format;
  }

  #frame({ size, resolution }: Pick<PictureSummary, "size" | "resolution">): Framing {
    const { settings } = this.#request;
    const framing = frame(
      { ...size, pixelAspect: pixelAspectOf(resolution) },
      { ...settings, scale: settings.scale ?? defaultScale(this.#model), format: this.#written },
    );
    checkOutput(framing.file, this.#target.format);
    return framing;
  }

  #treatmentFor({ factor }: Framing): Treatment {
    const usesNetworks =
      typeof this.#model === "object" || (this.#model !== "nearest" && (factor > 1 || this.#noise >= 0));
    return treatmentFor(this.#request.settings, usesNetworks);
  }

  async #recipeFor(picture: Picture, framing: Framing): Promise<Recipe> {
    const { settings } = this.#request;
    const monitor = this.#monitor;
    monitor.begin("load");
    try {
      const need = {
        factor: framing.factor,
        noise: this.#noise,
        isNoiseAutomatic: settings.noise === "auto",
        alpha: settings.alpha === "network" && picture.hasAlpha(),
      };
      const plan = await this.#tools.planner.plan(this.#model, need, monitor);
      this.#latest = { plan, opened: await openPlan(this.#tools.selector, plan, settings, monitor) };
    } catch (error) {
      throw new ModelFailure(error);
    }
    monitor.report("load", 1);
    return { framing, plan: this.#latest.opened };
  }

  async #render(): Promise<{ blob: Blob; size: Size }> {
    const { core, lastPicture } = this.#tools;
    const [request, target, monitor] = [this.#request, this.#target, this.#monitor];
    const framing = this.#frame(this.#summary);
    checkFrames(target.frames, framing.file, target.kind);
    for (const notice of target.notices) monitor.notify(notice);
    if (core.declaresUnreadGainMap(request.picture.content.subarray(0, CONTAINER_HEADER_BYTES)))
      monitor.notify(gainMapDropped());
    const output = await Output.open(core, this.#written);
    const colour = new ColourAdapter(core, this.#sourceFormat, this.#written, () => monitor.yield());
    const stage: Stage = { core, request, target, colour, output, monitor };
    try {
      monitor.begin("decode");
      if (target.kind === "picture") {
        const { picture, notices } = await lastPicture.open(
          request.picture,
          request.settings,
          this.#treatmentFor(framing),
          colour,
        );
        for (const notice of notices) monitor.notify(notice);
        await renderPicture(stage, picture, await this.#recipeFor(picture, framing));
      } else {
        await this.#renderSequence(stage, framing);
      }
      monitor.begin("encode");
      const blob = output.finish();
      monitor.report("encode", 1);
      return { blob, size: framing.file };
    } finally {
      output.delete();
    }
  }

  #renderSequence(stage: Stage, framing: Framing): Promise<void> {
    const framingOf = (page: Picture) =>
      this.#frame({ size: page.layout().size, resolution: page.metadata().resolution });
    const pixelsOf = (page: Picture) => {
      const { width, height } = framingOf(page).file;
      return width * height;
    };
    const recipeForPage = (page: Picture) => {
      const ofPage = framingOf(page);
      treat(stage.core, page, this.#treatmentFor(ofPage));
      return this.#recipeFor(page, ofPage);
    };
    return withInput(stage.core, this.#request.picture, (input) =>
      this.#target.kind === "pages"
        ? renderPages(stage, input, pixelsOf, recipeForPage)
        : renderAnimation(stage, input, (keyFrame) => this.#recipeFor(keyFrame, framing)),
    );
  }
}
