import type { Runner } from "../backends/backend.ts";
import type { Dispatcher } from "../backends/dispatch/dispatcher.ts";
import type { Job } from "../core/core.ts";
import type { JobMonitor } from "./monitor.ts";

/**
 * A job takes its tiles back in order, so two devices that share a row need all of it out at once, and part of the next.
 * This bounds the output of those tiles, which takes 12 bytes a pixel.
 */
const MOST_PIXELS_OUT = 12e6;

export interface TileLoop {
  run: Runner["run"];
  dispatcher: Pick<Dispatcher, "hasCapacity" | "whenChanged">;
  /** Takes away what the job has finished. The job waits for it, which is how a slow sink holds it back. */
  collect(): Promise<void> | void;
}

interface RunningTile {
  result: Promise<void>;
  pixels: number;
  hasEnded: boolean;
}

/** Joins a job to its devices until the job is done. However it ends, none of its tiles is running by then. */
export async function runTiles(
  job: Job,
  { run, dispatcher, collect }: TileLoop,
  monitor: JobMonitor,
): Promise<void> {
  /** Oldest first, which is the order in which the job takes them back. */
  const running: RunningTile[] = [];

  function startNext(): void {
    const inference = job.next();
    if (!inference) return;
    const result: Promise<void> = run(inference, (fraction) => {
      if (running[0]?.result === result && !job.sampling()) monitor.report("infer", job.progress(fraction));
    }).finally(() => (tile.hasEnded = true));
    const tile = { result, pixels: inference.outputPixels(), hasEnded: false };
    // Its failure is met when its turn comes.
    result.catch(() => undefined);
    running.push(tile);
  }

  const wantsAnother = () =>
    dispatcher.hasCapacity &&
    job.canStep() &&
    running.reduce((sum, { pixels }) => sum + pixels, 0) < MOST_PIXELS_OUT;

  monitor.begin("prepare");
  try {
    while (!job.done()) {
      if (running.length === 0 || (!running[0]!.hasEnded && wantsAnother())) startNext();
      const sampling = job.sampling();
      const [oldest] = running;
      if (oldest && !oldest.hasEnded && !wantsAnother()) {
        monitor.chargeTo(sampling ? "prepare" : "infer");
        await Promise.race([oldest.result, dispatcher.whenChanged()]);
      }
      // All between two waits for a network: pasting, resampling, compressing, and cutting the next tile.
      if (!sampling) monitor.chargeTo("encode");
      if (oldest?.hasEnded) {
        await oldest.result;
        running.shift();
        job.accept();
      }
      await collect();
      if (!sampling) monitor.report("infer", job.progress(0));
      await monitor.yield();
    }
  } finally {
    await Promise.allSettled(running.map(({ result }) => result));
  }
  monitor.report("infer", 1);
}
