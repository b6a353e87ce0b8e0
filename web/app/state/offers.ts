/** Which results are on offer, and under which names. */

import { computed, effect, signal } from "@preact/signals";
import { optionsKey } from "./choices.ts";
import type { Item } from "./item.ts";
import { nameResults } from "./names.ts";
import { items, selected } from "./queue.ts";
import type { Result } from "./records.ts";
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

/** For each set of settings, its results in the queue's order. */
const offersByKey = computed(() => {
  const groups = new Map<string, [Item, Result][]>();
  for (const item of items.value) {
    for (const result of new Map(item.results.value.map((each) => [each.key, each])).values()) {
      groups
        .set(result.key, groups.get(result.key) ?? [])
        .get(result.key)!
        .push([item, result]);
    }
  }
  const name = (group: [Item, Result][]): Offer[] => {
    const paths = nameResults(
      group.map(([item, result]) => [item.picture, result]),
      settings.value.names === "kept",
    );
    return group.map(([, result], index) => ({ result, path: paths[index]! }));
  };
  return new Map([...groups].map(([key, group]) => [key, name(group)]));
});

const pathsByPicture = computed(
  () =>
    new Map(
      [...offersByKey.value.values()].flat().map(({ result, path }) => [result.pictureId + result.key, path]),
    ),
);

export const pathOf = ({ pictureId, key }: Result) => pathsByPicture.value.get(pictureId + key) ?? "";

/** What is saved together: never a mix of settings, but those of the result on offer. */
export const batchOffers = computed(
  () => offersByKey.value.get(offeredResult.value?.key ?? optionsKey.value) ?? [],
);
