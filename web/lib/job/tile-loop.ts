import type { Output } from "../codecs/index.ts";
import type { Job, Preview } from "../core.ts";
import type { Size } from "../types.ts";
import type { OpenPlan } from "./backends.ts";
import type { Run } from "./run.ts";

function sendTile({ rgba, ...rect }: Preview, size: Size, run: Run): void {
  const pixels = new Uint8ClampedArray(rgba.buffer);
  run.send({ kind: "tile", tile: { ...rect, pixels, outputWidth: size.width, outputHeight: size.height } }, [
    rgba.buffer,
  ]);
}

/** Joins a job to a back end until all of its rows, which make a result of `size`, are in `output`. */
export async function runTiles(
  job: Job,
  plan: OpenPlan,
  output: Output,
  size: Size,
  run: Run,
): Promise<void> {
  run.begin("prepare");
  while (!job.done()) {
    const request = job.next();
    const sampling = job.sampling();
    if (request) {
      run.chargeTo(sampling ? "prepare" : "infer");
      const runner = await plan.runnerFor(request);
      await runner.run(request, job, (fraction) => {
        if (!sampling) run.report("infer", job.progress(fraction));
      });
    }
    // All between two runs of a network: pasting, resampling, compressing, and cutting the next tile.
    if (!sampling) run.chargeTo("encode");
    if (request) job.accept();
    for (let preview = job.takePreview(); preview; preview = job.takePreview()) sendTile(preview, size, run);
    output.drain();
    if (!sampling) run.report("infer", job.progress(0));
    await run.breathe();
  }
  run.report("infer", 1);
}
