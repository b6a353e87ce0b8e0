/** What the chosen own model turns out to be. */

import { computed, effect, signal, untracked } from "@preact/signals";
import type { ModelFacts } from "kakudai";
import { ownModelInUse } from "./choices.ts";
import { getUpscaler } from "./device.ts";
import { asOption } from "./own-model.ts";
import { isRunning } from "./run.ts";
import { change, settings } from "./settings.ts";

const known = signal<Record<string, ModelFacts>>({});
const chosenId = computed(() => ownModelInUse.value?.id);

export const ownModelFacts = computed(() => chosenId.value && known.value[chosenId.value]);

const CUNET_MULTIPLY_ADDS = 800_000;
const SLOW_FROM = 5;

/** How many times cunet's work it does, if that is many. The time is known only after a preview, which is slow too. */
export const ownModelSlowness = computed(() => {
  const times = Math.round((ownModelFacts.value?.multiplyAdds ?? 0) / CUNET_MULTIPLY_ADDS);
  return times >= SLOW_FROM ? times : undefined;
});

async function inspectChosen(selectsScale: boolean, signal: AbortSignal): Promise<void> {
  const model = ownModelInUse.value!;
  const { scale } = settings.value;
  const facts =
    known.value[model.id] ?? (await (await getUpscaler()).inspectModel(asOption(model), { signal }));
  known.value = { ...known.value, [model.id]: facts };
  // A large file takes a moment. A scale that the user has picked or started a job with meanwhile stays.
  if (selectsScale && !signal.aborted && settings.value.scale === scale && !isRunning.value)
    change({ scale: facts.scale });
}

/** Choosing an own model selects its own scale. One that was chosen before keeps the scale that is set. */
export function inspectOwnModels(): void {
  const picks = () => [settings.peek().model, settings.peek().videoModel];
  let earlierPicks = picks();
  effect(() => {
    const id = chosenId.value;
    const controller = new AbortController();
    // The preview or the job says why a model cannot be read.
    if (id) untracked(() => inspectChosen(!earlierPicks.includes(id), controller.signal)).catch(() => {});
    earlierPicks = picks();
    return () => controller.abort();
  });
}
