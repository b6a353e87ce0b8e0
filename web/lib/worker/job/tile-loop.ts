import type { Runner } from "../backends/backend.ts";
import type { Job } from "../core/core.ts";
import type { JobMonitor } from "./monitor.ts";

export interface TileLoop {
  run: Runner["run"];
  /** The most inferences to have out at once. */
  inFlight(): number;
  /** Takes away what the job has finished. The job waits for it, which is how a slow sink holds it back. */
  collect(): Promise<void> | void;
}

/** Joins a job to a back end until the job is done. However it ends, nothing is running by then. */
export async function runTiles(
  job: Job,
  { run, inFlight, collect }: TileLoop,
  monitor: JobMonitor,
): Promise<void> {
  /** Oldest first, which is the order in which the job takes them back. */
  const running: Promise<void>[] = [];

  function startNext(): void {
    const inference = job.next();
    if (!inference) return;
    const result: Promise<void> = run(inference, (fraction) => {
      if (running[0] === result && !job.sampling()) monitor.report("infer", job.progress(fraction));
    });
    // Its failure is met when its turn comes.
    result.catch(() => undefined);
    running.push(result);
  }

  const hasRoom = () => running.length < inFlight() && job.canStep();

  monitor.begin("prepare");
  try {
    while (!job.done()) {
      if (running.length === 0 || hasRoom()) startNext();
      const sampling = job.sampling();
      const waits = running.length > 0 && !hasRoom();
      if (waits) {
        monitor.chargeTo(sampling ? "prepare" : "infer");
        await running[0];
        running.shift();
      }
      // All between two waits for a network: pasting, resampling, compressing, and cutting the next tile.
      if (!sampling) monitor.chargeTo("encode");
      if (waits) job.accept();
      await collect();
      if (!sampling) monitor.report("infer", job.progress(0));
      await monitor.yield();
    }
  } finally {
    await Promise.allSettled(running);
  }
  monitor.report("infer", 1);
}
