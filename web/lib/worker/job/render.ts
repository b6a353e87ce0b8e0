import type { Argument } from "../../api/protocol.ts";
import type { Framing } from "../../api/sizes.ts";
import type { Size } from "../../api/types.ts";
import { Output } from "../codecs/output.ts";
import type { Core, Job, Picture } from "../core/core.ts";
import type { JobMonitor } from "./monitor.ts";
import type { OpenPlan } from "./open-plan.ts";
import { runTiles } from "./tile-loop.ts";

export interface Rendering {
  picture: Picture;
  framing: Framing;
  /** Of the result against the picture. */
  scale: number;
  plan: OpenPlan;
}

function sendPreviews(job: Job, { width, height }: Size, monitor: JobMonitor): void {
  for (let preview = job.takePreview(); preview; preview = job.takePreview()) {
    const { rgba, ...rect } = preview;
    const tile = {
      ...rect,
      pixels: new Uint8ClampedArray(rgba.buffer),
      outputWidth: width,
      outputHeight: height,
    };
    monitor.send({ kind: "tile", tile }, [rgba.buffer]);
  }
}

/** From a decoded picture and open networks to the result's file. */
export async function render(
  core: Core,
  { model, settings, wantsTiles }: Argument<"upscale">,
  { picture, framing, scale, plan }: Rendering,
  monitor: JobMonitor,
): Promise<Blob> {
  const { format, quality, tta, edges } = settings;
  const size = { width: framing.window.width, height: framing.window.height };
  const spec = {
    passes: plan.passes,
    output: framing.output,
    window: framing.window,
    tile: plan.tile,
    tta,
    wraps: edges === "wrap",
    abilities: plan.abilities,
    nearest: model === "nearest",
  };
  monitor.chargeTo("encode");
  const output = new Output(core, picture, { size, scale, format, quality });
  let job: Job | undefined;
  try {
    job = new core.Job(picture, spec, output.encoder);
    if (wantsTiles) job.keepPreviews();
    const collect = () => {
      sendPreviews(job!, size, monitor);
      output.drain();
    };
    await runTiles(job, { run: plan.run, inFlight: () => plan.executor.inFlight, collect }, monitor);
    monitor.begin("encode");
    const blob = await output.finish();
    monitor.report("encode", 1);
    for (const notice of output.notices) monitor.notify(notice);
    return blob;
  } finally {
    job?.delete();
    output.delete();
  }
}
