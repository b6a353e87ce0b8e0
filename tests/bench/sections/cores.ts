// What more cores would give, from the tasks of a real run on one. It ignores memory bandwidth.
import { cunetJob, painting, swinJob } from "../pictures.ts";
import { openUpscaler } from "../remote-upscaler.ts";
import type { Row } from "../report.ts";
import type { Section } from "../site.ts";

/** What it takes to wake the pool for a batch and to hear that it is done: two trips through a futex. */
const WAKING_MILLISECONDS = 0.1;

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

/** As the pool does it: the first free worker takes the next task, and a batch waits for the one before. */
function replay(batches: number[][], speeds: number[]): number {
  return sum(
    batches.map((tasks) => {
      const free = speeds.map(() => 0);
      for (const task of tasks) {
        const worker = free.indexOf(Math.min(...free));
        free[worker]! += task / speeds[worker]!;
      }
      return Math.max(...free) + WAKING_MILLISECONDS;
    }),
  );
}

export const cores: Section = ({ site, browsers }) =>
  site.visit(browsers[0]!, async (page) => {
    const upscaler = await openUpscaler(page, { threads: 1, unstable: { trace: true } });
    const rows: Row[] = [];
    for (const [job, width, height] of [
      [cunetJob(), 640, 480],
      [cunetJob(), 1920, 1080],
      [swinJob(site, 2), 640, 480],
    ] as const) {
      await upscaler.time(await site.add("traced.png", painting(200, 150)), job);
      const url = await site.add("traced.png", painting(width, height));
      await upscaler.diagnose();
      const total = await upscaler.time(url, job);
      const { trace } = await upscaler.diagnose();
      const serial = total - sum(trace.map(sum));
      const gain = (speeds: number[]) => total / (serial + replay(trace, speeds));
      const equal = (count: number, speed = 1) => Array<number>(count).fill(speed);
      rows.push({
        model: job.model,
        picture: `${width}×${height}`,
        "1 thread s": total / 1000,
        "serial ms": serial,
        ...Object.fromEntries([4, 8, 16].map((count) => [`${count} workers`, gain(equal(count))])),
        "8 and 8 at half speed": gain([...equal(8), ...equal(8, 0.5)]),
      });
    }
    return [{ title: "Simulated gain over one thread, at 2×", rows }];
  });
