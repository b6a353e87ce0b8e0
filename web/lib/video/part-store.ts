/** Where a job's parts lie until they are joined. */

import { createStore, delMany, get, keys, set } from "idb-keyval";
import type { VideoPart } from "./encoding.ts";

/** For one video with one set of options. A part's `data` should come back as a blob that takes no memory. */
export interface PartStore {
  get(index: number): VideoPart | undefined | Promise<VideoPart | undefined>;
  set(index: number, part: VideoPart): unknown;
}

/** It holds only the parts of jobs that are running. Each of those holds the lock of its own name. */
const DATABASE = "kakudai-video-parts-v1";

/** Gives `work` a store that lasts as long as it does. Where storage is full or blocked, parts stay in memory. */
export async function withTemporaryStore<T>(work: (store: PartStore) => Promise<T>): Promise<T> {
  const job = `${DATABASE} ${crypto.randomUUID()}`;
  const database = createStore(DATABASE, "parts");
  const refused = new Map<number, VideoPart>();
  const store: PartStore = {
    get: (index) => refused.get(index) ?? get<VideoPart>([job, index], database).catch(() => undefined),
    set: (index, part) => set([job, index], part, database).catch(() => refused.set(index, part)),
  };
  async function removeUnlocked(): Promise<void> {
    const stored = await keys<[job: string, index: number]>(database);
    const { held = [] } = await navigator.locks.query();
    await delMany(
      stored.filter(([owner]) => !held.some(({ name }) => name === owner)),
      database,
    );
  }
  // With storage blocked, there are no locks either.
  const canLock = await navigator.locks.query().catch(() => undefined);
  try {
    return await (canLock ? navigator.locks.request(job, () => work(store)) : work(store));
  } finally {
    await removeUnlocked().catch(() => undefined);
  }
}
