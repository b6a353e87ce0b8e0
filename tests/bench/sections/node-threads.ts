import { availableParallelism } from "node:os";
import { createUpscaler } from "kakudai";
import { nodeModels, paintingOf } from "../node-inputs.ts";
import type { Row, Table } from "../report.ts";
import { inTurns, median, ratio } from "../turns.ts";

/** Whole jobs in Node, on 1, 2, 4 and more threads up to the machine's. */
export async function nodeThreads({ rounds }: { rounds: number }): Promise<Table[]> {
  const counts = [1, 2, 4, 8, 16, 32].filter((count) => count <= availableParallelism());
  const picture = await paintingOf(640, 480);
  const upscalers = await Promise.all(counts.map((threads) => createUpscaler({ threads, gpu: false })));
  const { cunet, swin_unet } = nodeModels();
  const rows: Row[] = [];
  for (const [label, model] of Object.entries({ cunet, swin_unet })) {
    for (const upscaler of upscalers) await upscaler.prepare({ model });
    const contenders = upscalers.map((upscaler) => [
      upscaler.threads,
      async () => (await upscaler.upscale(picture, { model })).timings.total,
    ]);
    const runs = await inTurns<string, number>(Math.min(rounds, 3), Object.fromEntries(contenders));
    const gains = counts.slice(1).map((count) => [`gain of ${count}`, ratio(runs[1]!, runs[count]!)]);
    rows.push({ model: label, "1 thread ms": median(runs[1]!), ...Object.fromEntries(gains) });
  }
  for (const upscaler of upscalers) await upscaler.dispose();
  return [{ title: `Threads in Node ${process.versions.node}: 640×480 at 2×`, rows }];
}
