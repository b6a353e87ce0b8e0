import type { Page } from "@playwright/test";
import wabt from "wabt";
import type { Table } from "../report.ts";
import type { Section } from "../site.ts";
import { NETWORKS, tensorRunner } from "../tensor.ts";
import { inTurns, median } from "../turns.ts";

const CHAINS = 12;
const STEPS = 2_000_000;

/** Independent multiply-adds on registers: as fast as the browser's code can ever be. */
async function peakModule(): Promise<number[]> {
  const chains = (line: (index: number) => string) =>
    Array.from({ length: CHAINS }, (_, i) => line(i)).join("\n");
  const text = `(module (memory 1) (func (export "run") (param $steps i32) (local $factor v128)
    ${chains((i) => `(local $sum${i} v128)`)}
    (local.set $factor (v128.load (i32.const 0)))
    ${chains((i) => `(local.set $sum${i} (v128.load (i32.const ${16 * i + 16})))`)}
    (loop $next
      ${chains((i) => `(local.set $sum${i} (f32x4.relaxed_madd (local.get $factor) (local.get $factor) (local.get $sum${i})))`)}
      (br_if $next (local.tee $steps (i32.sub (local.get $steps) (i32.const 1)))))
    ${chains((i) => `(v128.store (i32.const ${16 * i + 16}) (local.get $sum${i}))`)}))`;
  return [...(await wabt()).parseWat("peak.wat", text, { relaxed_simd: true }).toBinary({}).buffer];
}

async function peakGflops(page: Page): Promise<number> {
  const milliseconds = await page.evaluate(
    async ([bytes, steps]) => {
      const { instance } = await WebAssembly.instantiate(new Uint8Array(bytes));
      let best = Number.POSITIVE_INFINITY;
      for (let round = 0; round < 40; round++) {
        const start = performance.now();
        (instance.exports.run as (steps: number) => void)(steps);
        best = Math.min(best, performance.now() - start);
      }
      return best;
    },
    [await peakModule(), STEPS] as const,
  );
  return (STEPS * CHAINS * 8) / milliseconds / 1e6;
}

export const layers: Section = async ({ site, browsers, rounds }) => {
  const tables: Table[] = [];
  for (const browser of browsers) {
    await site.visit(browser, async (page) => {
      const peak = (await peakGflops(page)).toFixed(1);
      for (const model of ["cunet 2×", "upconv_7"] as const) {
        const run = await tensorRunner(page, { on: "relaxed", threads: 1, network: NETWORKS[model] });
        const { run: runs } = await inTurns(rounds, { run });
        const rows = runs[0]!.layers.map(({ name, multiplyAdds, directMultiplyAdds }, index) => {
          const ms = median(runs.map((run) => run.layers[index]!.milliseconds));
          const gflops = (count: number) => (2 * count) / ms / 1e6;
          return {
            layer: name,
            ms,
            "GFLOP/s issued": gflops(multiplyAdds),
            "as direct": gflops(directMultiplyAdds),
          };
        });
        tables.push({
          title: `${model} by layer in ${browser}, 1 thread; the peak is ${peak} GFLOP/s`,
          // The layers of a gate are too short for the clock.
          rows: rows.filter(({ ms }) => ms > 0.1),
        });
      }
    });
  }
  return tables;
};
