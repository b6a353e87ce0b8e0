import assert from "node:assert/strict";
import { availableParallelism } from "node:os";
import { testModel } from "../../support/data.ts";
import type { Row } from "../report.ts";
import type { Section } from "../site.ts";
import { NETWORKS, tensorRunner, times } from "../tensor.ts";
import { inTurns, median, ratio } from "../turns.ts";

export const baseline: Section = async ({ site, browsers, rounds }) => {
  const rows: Row[] = [];
  for (const browser of browsers) {
    for (const [model, network] of Object.entries(NETWORKS)) {
      if (testModel(`${network}.bin`).skip) continue;
      const runs = await site.visit(browser, async (page) =>
        inTurns(rounds, {
          relaxed: await tensorRunner(page, { on: "relaxed", threads: 2, network }),
          ort: await tensorRunner(page, { on: "ort", threads: 2, network }),
          simd: await tensorRunner(page, { on: "simd", threads: 2, network }),
        }),
      );
      const gaps = runs.ort[0]!.probe.map((value, index) => Math.abs(value - runs.relaxed[0]!.probe[index]!));
      assert(Math.max(...gaps) < 1 / 255, `The two sides disagree on ${model}.`);
      rows.push({
        browser,
        model,
        "ORT ms": median(times(runs.ort)),
        "engine ms": median(times(runs.relaxed)),
        "times as fast": ratio(times(runs.ort), times(runs.relaxed)),
        "plain SIMD ms": median(times(runs.simd)),
        "plain, times as fast": ratio(times(runs.ort), times(runs.simd)),
      });
    }
  }
  return [{ title: "The engine against stock ONNX Runtime Web: 256×256 tensor, 2 threads", rows }];
};

/** Powers of two up to the real cores, all of those, and four times as many. */
function threadCounts(): number[] {
  const cores = availableParallelism();
  const powers = Array.from({ length: Math.ceil(Math.log2(cores)) }, (_, power) => 2 ** power);
  return [...powers, cores, 4 * cores];
}

export const threads: Section = async ({ site, browsers, rounds }) => {
  const rows: Row[] = [];
  const counts = threadCounts();
  for (const browser of browsers) {
    for (const model of ["cunet 2×", "upconv_7"] as const) {
      const runs = await site.visit(browser, async (page) => {
        const start = (threads: number) =>
          tensorRunner(page, { on: "relaxed", threads, network: NETWORKS[model] });
        const contenders: Record<string, Awaited<ReturnType<typeof start>>> = {};
        for (const threads of counts) contenders[threads] = await start(threads);
        // Two engines that share nothing show what the machine itself gives for a second thread.
        const pair = [contenders[1]!, await start(1)];
        contenders.apart = async () => {
          const [first, second] = await Promise.all(pair.map((run) => run()));
          return { ...first!, milliseconds: (first!.milliseconds + second!.milliseconds) / 2 };
        };
        return inTurns(rounds, contenders);
      });
      const [all, crowded] = counts.slice(-2).map((count) => times(runs[count]!));
      const gains = counts
        .slice(1, -1)
        .map((count) => [`gain of ${count}`, ratio(times(runs[1]!), times(runs[count]!))]);
      rows.push({
        browser,
        model,
        "1 thread ms": median(times(runs[1]!)),
        ...Object.fromEntries(gains),
        "gain of 2 apart": 2 * ratio(times(runs[1]!), times(runs.apart!)),
        [`time on ${counts.at(-1)} ÷ on ${counts.at(-2)}`]: ratio(crowded!, all!),
      });
    }
  }
  return [{ title: "Threads: 256×256 tensor", rows }];
};
