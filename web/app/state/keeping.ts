/** How safe the list is in this browser's storage. */

import { computed, signal } from "@preact/signals";
import { items } from "./queue.ts";
import { isWriting, refusedKeys } from "./record-store.ts";
import { keys, type Result } from "./records.ts";

/** Without this promise, a browser deletes a site's storage when it is short of room, or after a time. */
const isPersistent = signal(false);

function learn(answer: Promise<boolean> | undefined): void {
  answer?.then(
    (isGranted) => {
      isPersistent.value = isGranted;
    },
    () => undefined,
  );
}

export const checkPersistence = () => learn(navigator.storage?.persisted?.());
/** Firefox asks the user, so this waits until there is work to keep. */
export const askForPersistence = () => learn(navigator.storage?.persist?.());

const results = computed(() => items.value.flatMap((item) => item.results.value));
const unsaved = computed(() => results.value.filter(({ isSaved }) => !isSaved));
const isRefused = (result: Result) =>
  refusedKeys.value.has(keys.result(result)) || refusedKeys.value.has(result.pictureId);

export const hasResults = computed(() => results.value.length > 0);

/** What can truly be said of how long the results last. */
export const keeping = computed(() => {
  if (results.value.some(isRefused)) return undefined;
  return isPersistent.value ? "kept" : "mayBeDeleted";
});

/** Closing the page would lose a result. */
export const hasUnkeptResults = computed(() => unsaved.value.some(isRefused));

export const isWorkAtRisk = computed(
  () => isWriting.value || hasUnkeptResults.value || (!isPersistent.value && unsaved.value.length > 0),
);
