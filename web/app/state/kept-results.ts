/** Keeps results, and the pictures that they came from, in the browser's storage, which holds blobs as files. */

import { createStore, delMany, entries, get, keys, setMany, type UseStore } from "idb-keyval";
import type { Picture, Result } from "./records.ts";

/** Its number is the version of what it stores: the records of records.ts, under `ID` and `ID/RESULT-ID`. */
const DATABASE = "kakudai-results-v1";

let opened: UseStore | undefined;
const store = () => (opened ??= createStore(DATABASE, "records"));
const keyOf = ({ pictureId, id }: Result) => `${pictureId}/${id}`;
const otherTabs = new BroadcastChannel(DATABASE);

/** One at a time, so that a removal cannot overtake the keeping of the same result. */
let last: Promise<unknown> = Promise.resolve();
function inTurn<T>(work: () => Promise<T>): Promise<T | undefined> {
  const outcome = last.then(work).catch(() => undefined);
  last = outcome;
  return outcome;
}

/** Gives the result as it is stored, whose file takes no memory, or nothing where storage is full or blocked. */
export function keepResult(picture: Picture, result: Result): Promise<Result | undefined> {
  return inTurn(async () => {
    const isKnown = (await get(picture.id, store())) !== undefined;
    await setMany(
      [[keyOf(result), result], ...(isKnown ? [] : [[picture.id, picture] as [string, Picture]])],
      store(),
    );
    return get<Result>(keyOf(result), store());
  });
}

/** Apart from the record, so that a large file is not written again. */
export function keepSaved(results: Result[]): Promise<unknown> {
  return inTurn(() =>
    setMany(
      results.map((result) => [`${keyOf(result)}/saved`, true]),
      store(),
    ),
  );
}

export function discardResults(results: Result[]): Promise<unknown> {
  otherTabs.postMessage(results.map(({ id }) => id));
  return inTurn(async () => {
    await delMany(
      results.flatMap((result) => [keyOf(result), `${keyOf(result)}/saved`]),
      store(),
    );
    const left = await keys<string>(store());
    const owners = new Set(left.filter((key) => key.includes("/")).map((key) => key.split("/")[0]));
    await delMany(
      left.filter((key) => !key.includes("/") && !owners.has(key)),
      store(),
    );
  });
}

/** Calls back with the ids of the results that another tab has discarded. */
export function onDiscardedElsewhere(react: (ids: string[]) => void): void {
  otherTabs.onmessage = ({ data }) => react(data);
}

export async function readKeptResults(): Promise<{ picture: Picture; results: Result[] }[]> {
  const all = new Map((await inTurn(() => entries<string, unknown>(store()))) ?? []);
  const kept = new Map<string, { picture: Picture; results: Result[] }>();
  // Keys come sorted, so a picture comes before its results.
  for (const [key, value] of all) {
    const [pictureId, resultId, mark] = key.split("/");
    if (!resultId) kept.set(key, { picture: value as Picture, results: [] });
    else if (!mark)
      kept.get(pictureId!)?.results.push({ ...(value as Result), isSaved: all.has(`${key}/saved`) });
  }
  return [...kept.values()].filter(({ results }) => results.length > 0);
}
