// The machines are noisy, so every comparison is a median of ratios between runs taken in turns.
import { setTimeout } from "node:timers/promises";
import { median } from "../../web/app/bench/median.ts";

/** ONNX Runtime's threads spin for about 50 ms after a run, which must not count against the next. */
const PAUSE_MILLISECONDS = 120;

export { median };

export const ratio = (slow: number[], fast: number[]) =>
  median(slow.map((time, round) => time / fast[round]!));

/** Runs each contender once a round, every other round in reverse, and gives each one's results. */
export async function inTurns<Name extends string, Result>(
  rounds: number,
  contenders: Record<Name, () => Promise<Result>>,
): Promise<Record<Name, Result[]>> {
  const names = Object.keys(contenders) as Name[];
  const results = Object.fromEntries(names.map((name) => [name, [] as Result[]])) as Record<Name, Result[]>;
  for (let round = 0; round < rounds; round++) {
    for (const name of round % 2 ? names.toReversed() : names) {
      await setTimeout(PAUSE_MILLISECONDS);
      results[name].push(await contenders[name]());
    }
  }
  return results;
}
