import type { Settings } from "../../api/settings.ts";
import type { Framing } from "../../api/sizes.ts";
import type { NoiseLevel } from "../../api/types.ts";
import type { Devices } from "../backends/dispatch/devices.ts";
import type { Animation, Core, Job, JobSpec, Picture } from "../core/core.ts";
import { type Model, type ModelPlan, type Planner, planNoNetwork } from "../models/planner.ts";
import type { Frame, FrameSink, FrameSource } from "./frames.ts";
import { lookOf, wrapsOf } from "./look.ts";
import type { JobMonitor } from "./monitor.ts";
import { type OpenPlan, openPlan } from "./open-plan.ts";
import { runTiles } from "./tile-loop.ts";
import { TileSender } from "./tile-sender.ts";

/** The parts of a worker that outlast its sessions. */
export interface SessionTools {
  core: Core;
  planner: Planner;
  devices: Devices;
}

export interface SessionSpec {
  models: Model[];
  settings: Settings;
  /** The settings' level, or the file's where they say "auto". */
  noise: NoiseLevel;
  /** Whether the caller gets the first frame's tiles as they are finished. */
  wantsTiles: boolean;
}

/** Marks a failure as the model's, so that its message does not get the picture's name. */
export class ModelFailure extends Error {}

interface OpenModel {
  /** 0 where no network is to run. */
  factor: number;
  alpha: boolean;
  plan: ModelPlan;
  opened: OpenPlan;
}

/** A model, opened once for a size and settings, through which any number of frames go. */
export class Session implements Disposable {
  readonly #tools: SessionTools;
  readonly #spec: SessionSpec;
  readonly #monitor: JobMonitor;
  #model: OpenModel | undefined;
  /** Holds the last frame and its result. */
  #scene: { keyFrame: Picture; animation: Animation } | undefined;

  constructor(tools: SessionTools, spec: SessionSpec, monitor: JobMonitor) {
    this.#tools = tools;
    this.#spec = spec;
    this.#monitor = monitor;
  }

  /** What the last frame ran on. */
  get model(): OpenModel {
    return this.#model!;
  }

  /** Loads the networks that enlarge by its factor, unless the frame before needed the same. */
  async open(framing: Pick<Framing, "factor" | "isLargeEnough">, hasAlpha: boolean): Promise<OpenPlan> {
    const { models, settings, noise } = this.#spec;
    const factor = framing.isLargeEnough || settings.strength === 0 ? 0 : framing.factor;
    const monitor = this.#monitor;
    const alpha = hasAlpha && settings.alpha !== "bicubic" && settings.alpha !== "drop";
    if (this.#model?.factor === factor && this.#model.alpha === alpha) return this.#model.opened;
    monitor.begin("load");
    const need = { factor, noise, isNoiseAutomatic: settings.noise === "auto", alpha };
    const plan = factor === 0 ? planNoNetwork(models) : await this.#tools.planner.plan(models, need, monitor);
    const opened = await openPlan(this.#tools.devices, plan, settings, monitor);
    this.#model = { factor, alpha, plan, opened };
    monitor.report("load", 1);
    return opened;
  }

  async run(source: FrameSource, sink: FrameSink): Promise<void> {
    let wantsTiles = this.#spec.wantsTiles;
    for await (const frame of source) {
      const { picture, keyFrame, framing } = frame;
      await this.open(framing, (keyFrame ?? picture).hasAlpha()).catch((cause) => {
        throw new ModelFailure("", { cause });
      });
      const tiles = wantsTiles ? await TileSender.open(this.#tools.core, frame, this.#monitor) : undefined;
      wantsTiles = false;
      if (keyFrame) await this.#enlargeChanges(frame, keyFrame, sink, tiles);
      else await this.#enlargeWhole(frame, sink, tiles);
    }
  }

  [Symbol.dispose](): void {
    this.#endScene();
  }

  #endScene(): void {
    this.#scene?.animation[Symbol.dispose]();
    this.#scene = undefined;
  }

  /** Its rows stream to the sink, so the result is never held whole. */
  async #enlargeWhole(frame: Frame, sink: FrameSink, tiles: TileSender | undefined): Promise<void> {
    this.#monitor.startPart(frame.work.start, frame.work.share);
    const encoder = await sink.startFrame(frame, { ...frame.framing.place, x: 0, y: 0 });
    using job = new this.#tools.core.Job(frame.picture, this.#jobSpecOf(frame), encoder);
    await this.#runJob(job, tiles, () => sink.drain(job.done()));
  }

  /** Runs a job for each region that differs from the frame before. */
  async #enlargeChanges(
    frame: Frame,
    keyFrame: Picture,
    sink: FrameSink,
    tiles: TileSender | undefined,
  ): Promise<void> {
    const monitor = this.#monitor;
    if (this.#scene?.keyFrame !== keyFrame) {
      this.#endScene();
      this.#scene = { keyFrame, animation: new this.#tools.core.Animation(keyFrame, this.#jobSpecOf(frame)) };
    }
    const { animation } = this.#scene;
    const { start, share } = frame.work;
    animation.show(frame.picture);
    for (let job = animation.nextJob(); job; job = animation.nextJob()) {
      monitor.startPart(start + share * animation.shareDone(), share * animation.shareOfJob());
      await this.#runJob(job, animation.jobIsWhole() ? tiles : undefined);
    }
    monitor.chargeTo("encode");
    const part = sink.takesWholeFrames ? { ...frame.framing.place, x: 0, y: 0 } : animation.changed();
    animation.writePart(part, await sink.startFrame(frame, part));
    await sink.drain(true);
    monitor.startPart(start, share);
    monitor.report("infer", 1);
  }

  #jobSpecOf({ framing }: Frame): JobSpec {
    const { models, settings } = this.#spec;
    const nearest = models.at(-1) === "nearest";
    const { passes, tile, abilities } = this.model.opened;
    return {
      passes,
      tile,
      abilities,
      output: framing.output,
      window: framing.window,
      tta: settings.tta,
      wraps: wrapsOf(settings.edges),
      alphaIsData: settings.alpha === "separate",
      look: lookOf(settings, passes.length > 0, nearest),
      nearest,
    };
  }

  #runJob(job: Job, tiles: TileSender | undefined, drain?: () => Promise<void> | void): Promise<void> {
    const { run, dispatcher } = this.model.opened;
    if (tiles) job.keepPreviews();
    const collect = () => {
      tiles?.sendFinished(job);
      return drain?.();
    };
    return runTiles(job, { run, dispatcher, collect }, this.#monitor);
  }
}
