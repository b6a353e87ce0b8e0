/** The pictures that the user has brought, and the ways in which they and their results come and go. */

import { batch, computed, effect, signal, untracked } from "@preact/signals";
import { isOnline } from "./device.ts";
import { Item } from "./item.ts";
import {
  discardResults,
  keepResult,
  keepSaved,
  onDiscardedElsewhere,
  readKeptResults,
} from "./kept-results.ts";
import { newId, type Picture, type Result } from "./records.ts";

export type Brought = Omit<Picture, "id">;

/** Whole items, or one result of an item that stays. */
interface Removal {
  items: Item[];
  result?: Result;
}

export const items = signal<readonly Item[]>([]);
export const selected = signal<Item>();
/** The latest comes last. Only what had results can be brought back. */
export const removals = signal<readonly Removal[]>([]);
/** The ids of the results that storage did not take. */
const unkeptIds = signal<ReadonlySet<string>>(new Set());

const allResults = computed(() => items.value.flatMap((item) => item.results.value));
export const hasResults = computed(() => allResults.value.length > 0);
/** Closing the page would lose these. */
export const resultsAtRisk = computed(() =>
  allResults.value.filter(({ id, isSaved }) => !isSaved && unkeptIds.value.has(id)),
);
export const areAllKept = computed(() => allResults.value.every(({ id }) => !unkeptIds.value.has(id)));

const byAge = (a: { id: string }, b: { id: string }) => (a.id < b.id ? -1 : 1);

async function insert(added: Item[]): Promise<void> {
  items.value = [...items.value, ...added].sort((a, b) => byAge(a.picture, b.picture));
  // One at a time, so that a large folder does not hold up the first picture.
  for (const item of added) if (items.value.includes(item)) await item.inspect();
}

export function add(brought: Brought[]): Promise<void> {
  const added = brought.map((each) => new Item({ ...each, id: newId() }));
  return batch(() => {
    selected.value = added[0] ?? selected.value;
    return insert(added);
  });
}

function markUnkept(ids: string[], isUnkept: boolean): void {
  const others = [...unkeptIds.value].filter((id) => !ids.includes(id));
  unkeptIds.value = new Set(isUnkept ? [...others, ...ids] : others);
}

async function store(item: Item, result: Result): Promise<void> {
  const stored = await keepResult(item.picture, result);
  if (stored && result.isSaved) void keepSaved([result]);
  batch(() => {
    markUnkept([result.id], !stored);
    if (stored)
      item.results.value = item.results.value.map((each) =>
        each.id === stored.id ? { ...stored, isSaved: each.isSaved } : each,
      );
  });
}

/** It is offered at once, and the promise is of its keeping. */
export function addResult(item: Item, result: Result): Promise<void> {
  item.results.value = [...item.results.value, result].sort(byAge);
  return store(item, result);
}

export function markSaved(saved: Result[]): void {
  const ids = new Set(saved.map(({ id }) => id));
  batch(() => {
    for (const { results } of items.value) {
      if (results.value.some(({ id }) => ids.has(id)))
        results.value = results.value.map((each) => (ids.has(each.id) ? { ...each, isSaved: true } : each));
    }
  });
  void keepSaved(saved.filter(({ id }) => !unkeptIds.value.has(id)));
}

export function remove(removed: readonly Item[]): void {
  const place = items.value.indexOf(selected.value!);
  const results = removed.flatMap((item) => item.results.value);
  batch(() => {
    items.value = items.value.filter((item) => !removed.includes(item));
    if (removed.includes(selected.value!)) selected.value = items.value[place] ?? items.value.at(-1);
    if (results.length > 0) removals.value = [...removals.value, { items: [...removed] }];
  });
  void discardResults(results);
}

export function removeResult(item: Item, result: Result): void {
  batch(() => {
    item.results.value = item.results.value.filter(({ id }) => id !== result.id);
    removals.value = [...removals.value, { items: [item], result }];
  });
  void discardResults([result]);
}

export function undoRemoval(): void {
  const { items: removed, result } = removals.value.at(-1)!;
  batch(() => {
    removals.value = removals.value.slice(0, -1);
    for (const item of removed) for (const each of result ? [] : item.results.value) void store(item, each);
    if (result) void addResult(removed[0]!, result);
    void insert(removed.filter((item) => !items.value.includes(item)));
    selected.value = removed[0];
  });
}

/** Brings back the results of earlier visits. */
export async function restoreQueue(): Promise<void> {
  onDiscardedElsewhere((ids) => markUnkept(ids, true));
  effect(() => {
    if (isOnline.value) untracked(() => batch(() => items.value.map((item) => item.forgive())));
  });
  const known = await readKeptResults();
  const restored = known
    .filter(({ picture }) => !items.value.some((item) => item.picture.id === picture.id))
    .map(({ picture, results }) => new Item(picture, results));
  await batch(() => {
    selected.value ??= restored[0];
    return insert(restored);
  });
}
