/** The latest run, as the page shows it. */

import { signal } from "@preact/signals";
import { budgetSeconds } from "./budget.ts";
import { type ModelResult, messageOf, type Network } from "./results.ts";
import { Run } from "./run.ts";
import type { Survey } from "./survey.ts";

export const seconds = budgetSeconds(location.search);
export const results = signal<ModelResult[]>([]);
export const status = signal("");
/** Defined during a run. */
export const stopper = signal<AbortController>();

export async function startRun(networks: Network[], { obstacles }: Survey): Promise<void> {
  const start = performance.now();
  stopper.value = new AbortController();
  const stop = stopper.value.signal;
  results.value = [];
  const run = new Run({
    networks,
    obstacles,
    seconds,
    stop,
    onActivity: (activity) => (status.value = `${activity}…`),
    onResult: (result) =>
      (results.value = [...results.value.filter(({ model }) => model !== result.model), result]),
  });
  try {
    await run.measureAll();
    status.value = `Finished in ${Math.round((performance.now() - start) / 1000)} s.`;
  } catch (error) {
    status.value = stop.aborted ? "Stopped before the end." : `Failed: ${messageOf(error)}`;
  }
  // A model that was stopped before its first figure has nothing to show.
  results.value = results.value.filter(({ outcomes }) => outcomes.engine);
  stopper.value = undefined;
}
