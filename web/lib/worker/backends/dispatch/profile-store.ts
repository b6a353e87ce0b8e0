/** Keeps profiles for later visits. They are a cache, and may be dropped. */

import { isNode } from "../../../api/platform.ts";
import { withCache } from "../../cache.ts";
import type { Figures } from "./profile.ts";

const NAME = "gpu-profiles-v1";
/** Releases up to f01ed97 kept the outcomes of their races here. */
const OBSOLETE_NAME = "gpu-v1";

export interface StoredProfile extends Figures {
  /** Names the adapter, the browser and the kernels that were measured. With any other, the figures do not count. */
  measuredOn: string;
}

export interface ProfileStore {
  read(path: string): Promise<StoredProfile | undefined>;
  write(path: string, profile: StoredProfile): Promise<unknown>;
}

const inBrowser: ProfileStore = {
  read: (path) =>
    withCache(`kakudai-${NAME}`, async (cache) => (await cache.match(`${location.origin}/${path}`))?.json()),
  write: (path, profile) =>
    withCache(`kakudai-${NAME}`, async (cache) => {
      await cache.put(`${location.origin}/${path}`, new Response(JSON.stringify(profile)));
      await caches.delete(`kakudai-${OBSOLETE_NAME}`);
    }),
};

export async function openProfileStore(): Promise<ProfileStore> {
  if (!isNode) return inBrowser;
  const { jsonCache } = await import("../../../node/json-cache.ts");
  const { read, write } = jsonCache<StoredProfile>(NAME);
  return { read, write: (path, profile) => write(path, profile).then(jsonCache(OBSOLETE_NAME).remove) };
}
