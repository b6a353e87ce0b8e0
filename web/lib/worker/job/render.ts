/** From decoded pictures and open networks to a file's rows. */

import { METADATA } from "../../api/options.ts";
import type { Argument } from "../../api/protocol.ts";
import type { Framing } from "../../api/sizes.ts";
import { type ColourAdapter, conversionOfRgba, type RgbaConversion } from "../codecs/colour.ts";
import type { Output } from "../codecs/output.ts";
import type { Core, Job, JobSpec, Picture } from "../core/core.ts";
import type { JobMonitor } from "./monitor.ts";
import type { OpenPlan } from "./open-plan.ts";
import type { Target } from "./target.ts";
import { runTiles } from "./tile-loop.ts";

/** What stays the same for all of one call's frames or pages. */
export interface Stage {
  core: Core;
  request: Argument<"upscale">;
  target: Target;
  colour: ColourAdapter;
  output: Output;
  monitor: JobMonitor;
}

/** How one picture, page or animation is made. */
export interface Recipe {
  framing: Framing;
  plan: OpenPlan;
}

export function jobSpecOf({ request }: Stage, { framing, plan }: Recipe): JobSpec {
  return {
    passes: plan.passes,
    output: framing.output,
    window: framing.window,
    tile: plan.tile,
    tta: request.settings.tta,
    wraps: request.settings.edges === "wrap",
    abilities: plan.abilities,
    nearest: request.model === "nearest",
  };
}

export function startOutput(
  stage: Stage,
  source: Picture,
  { framing }: Recipe,
  animation = { frames: 1, plays: 0 },
): void {
  const { dpi = 0, metadata } = stage.request.settings;
  stage.monitor.chargeTo("encode");
  const notices = stage.output.start(source, {
    framing,
    quality: stage.target.quality,
    dpi,
    kept: METADATA.indexOf(metadata),
    ...animation,
  });
  for (const notice of notices) stage.monitor.notify(notice);
}

/** Nothing where the caller wants no tiles. */
export async function tileColours(
  { core, request }: Stage,
  picture: Picture,
): Promise<RgbaConversion | undefined> {
  return request.wantsTiles ? conversionOfRgba(core, picture.metadata()) : undefined;
}

function sendPreviews(job: Job, { file, place }: Framing, monitor: JobMonitor, toSrgb: RgbaConversion): void {
  for (let preview = job.takePreview(); preview; preview = job.takePreview()) {
    const { x, y, width, height } = preview;
    const rgba = toSrgb(preview.rgba);
    const pixels = new Uint8ClampedArray(rgba.buffer);
    const tile = {
      x: place.x + x,
      y: place.y + y,
      width,
      height,
      pixels,
      outputWidth: file.width,
      outputHeight: file.height,
    };
    monitor.send({ kind: "tile", tile }, [rgba.buffer]);
  }
}

/** Tiles are sent where there is a `showsTiles`, which gives their pixels in sRGB. */
export function runJob(
  job: Job,
  { monitor }: Stage,
  { framing, plan }: Recipe,
  showsTiles: RgbaConversion | undefined,
  drain?: () => void,
): Promise<void> {
  if (showsTiles) job.keepPreviews();
  const collect = () => {
    if (showsTiles) sendPreviews(job, framing, monitor, showsTiles);
    drain?.();
  };
  return runTiles(job, { run: plan.run, inFlight: () => plan.executor.inFlight, collect }, monitor);
}

export async function renderPicture(
  stage: Stage,
  picture: Picture,
  recipe: Recipe,
  isFirst = true,
): Promise<void> {
  const { core, output, monitor, target } = stage;
  startOutput(stage, picture, recipe);
  const encoder = output.startFrame({ ...recipe.framing.place, x: 0, y: 0 });
  const showsTiles = isFirst ? await tileColours(stage, picture) : undefined;
  const job = new core.Job(picture, jobSpecOf(stage, recipe), encoder);
  const drain = () => {
    // AVIF and WebP do all of their work on the last row, which can take longer than the networks did.
    if (job.done() && target.kind === "picture") {
      monitor.report("infer", 1);
      monitor.begin("encode");
    }
    output.drain();
  };
  try {
    await runJob(job, stage, recipe, showsTiles, drain);
  } finally {
    job.delete();
  }
}
