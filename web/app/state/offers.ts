/** Which results are on offer, and under which names. */

import { computed, effect, signal } from "@preact/signals";
import { optionsKey } from "./choices.ts";
import type { Item } from "./item.ts";
import { nameResults } from "./names.ts";
import { items, selected } from "./queue.ts";
import { isMadeWith, isVideo, type Result } from "./records.ts";
import { settings } from "./settings.ts";

export interface Offer {
  result: Result;
  /** With its folders. It differs from those of all other results of the same settings. */
  path: string;
}

/** The results that the user has picked to compare. A side without one shows the original, or the latest. */
export const pickedSides = signal<{ left?: string; right?: string }>({});

effect(() => {
  selected.value;
  optionsKey.value;
  selected.value?.key.value;
  pickedSides.value = {};
});

export const pickedResult = (side: "left" | "right") =>
  selected.value?.results.value.find(({ id }) => id === pickedSides.value[side]);

/** The one that an item's own link saves. */
export const resultOf = (item: Item) => item.current.value ?? item.results.value.at(-1);

/** The one that Download saves and Details describes: one that the viewer shows, if it shows any. */
export const offeredResult = computed(
  () =>
    pickedResult("right") ??
    selected.value?.current.value ??
    pickedResult("left") ??
    selected.value?.results.value.at(-1),
);

/** The key that the present settings give for a result's picture. A video's differs from all others. */
export const presentKeyFor = (result: Result) =>
  (isVideo(result) && items.value.find(({ picture }) => picture.id === result.pictureId)?.key.value) ||
  optionsKey.value;

const keyOfBatch = (result: Result | undefined) =>
  !result || isMadeWith(result, presentKeyFor(result)) ? optionsKey.value : result.key;

const isInBatch = (result: Result, key: string) =>
  isVideo(result) ? keyOfBatch(result) === key : isMadeWith(result, key);

/** For each set of settings, its results by their pictures' ids, in the queue's order. */
const offersByKey = computed(() => {
  const pictures = items.value.map(({ picture }) => picture);
  const batchKeys = new Set(items.value.flatMap((item) => item.results.value.map(keyOfBatch)));
  const offersFor = (key: string) => {
    const results = items.value.map((item) => item.results.value.findLast((each) => isInBatch(each, key)));
    const paths = nameResults(pictures, results, settings.value.names === "kept");
    return new Map(
      results.flatMap((result, index) =>
        result ? [[result.pictureId, { result, path: paths[index]! }]] : [],
      ),
    );
  };
  return new Map([...batchKeys].map((key): [string, Map<string, Offer>] => [key, offersFor(key)]));
});

const offersWith = (key: string) => [...(offersByKey.value.get(key)?.values() ?? [])];

export const pathOf = (result: Result) =>
  offersByKey.value.get(keyOfBatch(result))?.get(result.pictureId)?.path ?? "";

/** What is saved together: never a mix of settings, but those of the result on offer. */
export const batchOffers = computed(() => offersWith(keyOfBatch(offeredResult.value)));

/** Those that Upscale would not make again. */
export const currentOffers = computed(() => {
  const current = new Set(items.value.map((item) => item.current.value));
  return offersWith(optionsKey.value).filter(({ result }) => current.has(result));
});
