/** What has been removed, in this tab or another, and can be brought back until the page closes. */

import { computed, signal } from "@preact/signals";

export interface Removal {
  /** Counts of pictures, and of results apart from them, or a model's name. */
  what: { pictures: number; results: number } | { model: string };
  /** Another tab may have brought it back. */
  isUndone(): boolean;
  undo(): void;
}

const removals = signal<readonly Removal[]>([]);

export const lastRemoval = computed(() => removals.value.findLast((removal) => !removal.isUndone()));

export function offerUndo(removal: Removal): void {
  removals.value = [...removals.value.filter((earlier) => !earlier.isUndone()), removal];
}

export function undoRemoval(): void {
  const removal = lastRemoval.value;
  removals.value = removals.value.filter((other) => other !== removal);
  removal?.undo();
}

export function forgetRemovals(): void {
  removals.value = [];
}
