/**
 * The browser's storage as signals. Every tab shows what storage holds, and beside that only its own changes that
 * storage has not taken yet, or has refused.
 */

import { batch, computed, type Signal, signal } from "@preact/signals";
import { createStore, delMany, entries, getMany, setMany, type UseStore } from "idb-keyval";
import pLimit from "p-limit";

/** Its number is the version of what it stores. records.ts has the keys, which start with their picture's id. */
const DATABASE = "kakudai-results-v1";

export type Entry = [key: string, value: unknown];
type Records = ReadonlyMap<string, unknown>;

let opened: UseStore | undefined;
const store = () => (opened ??= createStore(DATABASE, "records"));
const otherTabs = new BroadcastChannel(DATABASE);

export const pictureIdOf = (key: string) => key.split("/")[0]!;

const byPicture = new Map<string, Signal<Records>>();

/** A picture's own record, and all that belong to it. */
export function recordsOf(pictureId: string): Signal<Records> {
  if (!byPicture.has(pictureId)) byPicture.set(pictureId, signal(new Map()));
  return byPicture.get(pictureId)!;
}

/** Oldest first. */
export const pictureIds = signal<readonly string[]>([]);

/** For each key, the latest change that is on its way to storage. */
const underWay = signal<ReadonlyMap<string, object>>(new Map());
export const isWriting = computed(() => underWay.value.size > 0);
/** The records that are only in this tab's memory, because storage is full or blocked. */
export const refusedKeys = signal<ReadonlySet<string>>(new Set());

/** An undefined value removes its record. */
function show(changes: Entry[]): void {
  const ids = new Set(pictureIds.peek());
  batch(() => {
    for (const [key, value] of changes) {
      const id = pictureIdOf(key);
      const records = new Map(recordsOf(id).peek());
      if (value === undefined) records.delete(key);
      else records.set(key, value);
      recordsOf(id).value = records;
      if (key === id) ids[value === undefined ? "delete" : "add"](id);
    }
    const sorted = [...ids].sort();
    if (sorted.join() !== pictureIds.peek().join()) pictureIds.value = sorted;
  });
}

function markRefused(keys: string[], isRefused: boolean): void {
  const refused = new Set(refusedKeys.peek());
  for (const key of keys) refused[isRefused ? "add" : "delete"](key);
  refusedKeys.value = refused;
}

/** One at a time, so that a removal cannot overtake the writing of the same record. */
const oneAtATime = pLimit(1);

/** It gives nothing on failure. */
const inTurn = <T>(work: () => Promise<T>) => oneAtATime(work).catch(() => undefined);

async function read(keys: string[]): Promise<Entry[]> {
  const values = await getMany(keys, store());
  return keys.map((key, index) => [key, values[index]]);
}

/**
 * Shows changes at once, and gives the function that takes them to storage. That may store other values under the same
 * keys, and tells whether storage took them. Blobs are then the stored ones, which take no memory.
 */
export function stage(changes: Entry[]): (stored?: Entry[]) => Promise<boolean> {
  const change = {};
  underWay.value = new Map([...underWay.peek(), ...changes.map(([key]) => [key, change] as const)]);
  show(changes);
  const isLatest = ([key]: Entry) => underWay.peek().get(key) === change;

  return async (stored = changes) => {
    const written = await inTurn(async () => {
      const due = stored.filter(isLatest);
      const keys = due.map(([key]) => key);
      await (due.some(([, value]) => value === undefined) ? delMany(keys, store()) : setMany(due, store()));
      otherTabs.postMessage(keys);
      return read(keys);
    });
    const settled = (written ?? changes).filter(isLatest);
    const keys = settled.map(([key]) => key);
    batch(() => {
      show(settled);
      markRefused(keys, !written && changes.every(([, value]) => value !== undefined));
      underWay.value = new Map([...underWay.peek()].filter(([, latest]) => latest !== change));
    });
    return written !== undefined;
  };
}

export const putRecords = (records: Entry[]) => stage(records)();
export const removeRecords = (keys: string[]) => stage(keys.map((key) => [key, undefined]))();

/** Takes over what storage holds, except where this tab has a newer change. Gives the records that went. */
function adopt(stored: Entry[]): Entry[] {
  const changes = stored.filter(([key]) => !underWay.peek().has(key));
  const gone = changes.flatMap(([key, value]): Entry[] => {
    const before = recordsOf(pictureIdOf(key)).peek().get(key);
    return value === undefined && before !== undefined ? [[key, before]] : [];
  });
  batch(() => {
    show(changes);
    markRefused(
      changes.map(([key]) => key),
      false,
    );
  });
  return gone;
}

/** Resolves once all that other tabs have announced so far is shown. */
export const caughtUp = () => oneAtATime(() => undefined);

/** Shows what storage holds, now and whenever another tab changes it. */
export async function followStorage(onRemovedElsewhere: (records: Entry[]) => void): Promise<void> {
  otherTabs.onmessage = ({ data }) => inTurn(async () => onRemovedElsewhere(adopt(await read(data))));
  await inTurn(async () => {
    const all = await entries<string, unknown>(store());
    const keys = new Set(all.map(([key]) => key));
    // One tab can finish a result while another removes its picture.
    const isOrphan = (key: string) => !keys.has(pictureIdOf(key));
    adopt(all.filter(([key]) => !isOrphan(key)));
    await delMany([...keys].filter(isOrphan), store());
  });
}
