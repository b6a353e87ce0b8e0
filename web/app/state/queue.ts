/** The pictures that the user has brought, and the ways in which they and their results come and go. */

import { batch, computed, effect, signal, untracked } from "@preact/signals";
import { isVideoSelected } from "./choices.ts";
import { isOnline } from "./device.ts";
import { copyOf, haveSameContent } from "./files.ts";
import { Item } from "./item.ts";
import {
  type Entry,
  followStorage,
  pictureIdOf,
  pictureIds,
  putRecords,
  recordsOf,
  removeRecords,
  stage,
} from "./record-store.ts";
import { isResultKey, keys, newId, type Picture, type Result } from "./records.ts";
import { offerUndo } from "./undo.ts";

export type Brought = Omit<Picture, "id">;

let itemsById = new Map<string, Item>();

export const items = computed((): readonly Item[] => {
  const itemOf = (id: string) => itemsById.get(id) ?? untracked(() => new Item(id));
  itemsById = new Map(pictureIds.value.map((id) => [id, itemOf(id)]));
  return [...itemsById.values()];
});

export const selected = signal<Item>();

function select(pictureId: string | undefined): void {
  selected.value = items.value.find(({ picture }) => picture.id === pictureId) ?? selected.value;
}

/** Copies one file at a time, so that a large folder is never in memory. */
async function addNew(pictures: Picture[]): Promise<void> {
  const staged = batch(() => {
    const writers = pictures.map((picture) => [picture, stage([[picture.id, picture]])] as const);
    select(pictures[0]?.id);
    return writers;
  });
  for (const [picture, write] of staged)
    await write([[picture.id, { ...picture, file: await copyOf(picture.file) }]]);
}

async function findTwin(file: File, candidates: Item[]): Promise<Item | undefined> {
  for (const item of candidates) if (await haveSameContent(file, item.picture.file)) return item;
  return undefined;
}

/** Leaves out the files that are in the list already, with the same path and content, and gives their number. */
export async function add(brought: Brought[]): Promise<number> {
  const pictures = brought.map((each) => ({ ...each, id: newId() }));
  const alike = ({ file, path }: Picture) =>
    items.value.filter(({ picture }) => picture.path === path && picture.file.size === file.size);
  const candidates = pictures.map(alike);
  const fresh: Picture[] = [];
  const twins: Item[] = [];
  for (const [index, picture] of pictures.entries()) {
    const twin = candidates[index]!.length > 0 && (await findTwin(picture.file, candidates[index]!));
    if (twin && items.value.includes(twin)) twins.push(twin);
    else fresh.push(picture);
  }
  select(twins[0]?.picture.id);
  void addNew(fresh);
  return twins.length;
}

/** It is offered at once. The promise tells whether storage took it. */
export const addResult = (result: Result) => putRecords([[keys.result(result), result]]);

export function markSaved(results: Result[]): void {
  void putRecords(results.map((result) => [keys.saved(result), true]));
}

function offerToRestore(records: Entry[]): void {
  const pictures = records.filter(([key]) => key === pictureIdOf(key)).length;
  const results = records.filter(([key]) => isResultKey(key)).length;
  if (pictures + results === 0) return;
  const [firstKey] = records[0]!;
  offerUndo({
    what: { pictures, results },
    isUndone: () => recordsOf(pictureIdOf(firstKey)).value.has(firstKey),
    undo: () =>
      batch(() => {
        void putRecords(records);
        select(pictureIdOf(firstKey));
      }),
  });
}

function removeWithUndo(records: Entry[]): void {
  batch(() => {
    void removeRecords(records.map(([key]) => key));
    offerToRestore(records);
  });
}

export function remove(removed: readonly Item[]): void {
  removeWithUndo(removed.flatMap(({ picture }) => [...recordsOf(picture.id).value]));
}

export function removeResult(result: Result): void {
  const own = [keys.result(result), keys.saved(result)];
  removeWithUndo([...recordsOf(result.pictureId).value].filter(([key]) => own.includes(key)));
}

/** Where the selected picture goes, the one that takes its place is selected. */
function keepOneSelected(): void {
  let place = 0;
  effect(() => {
    const all = items.value;
    if (all.includes(selected.value!)) place = all.indexOf(selected.value!);
    else selected.value = all[place] ?? all.at(-1);
  });
}

/** One at a time, so that a large folder does not hold up the first picture. */
function inspectNewItems(): void {
  let seen = new Set<Item>();
  effect(() => {
    const present = new Set(items.value);
    const added = items.value.filter((item) => !seen.has(item));
    for (const item of seen) if (!present.has(item)) item.stopInspecting();
    seen = present;
    void untracked(async () => {
      for (const item of added) if (items.peek().includes(item)) await item.inspect();
    });
  });
}

export function startQueue(): Promise<void> {
  keepOneSelected();
  inspectNewItems();
  effect(() => {
    isVideoSelected.value = selected.value?.reading.value?.clip !== undefined;
  });
  effect(() => {
    if (isOnline.value) untracked(() => batch(() => items.value.map((item) => item.forgive())));
  });
  return followStorage(offerToRestore);
}
