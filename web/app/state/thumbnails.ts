/** The small pictures of the rows that are in view. */

import { computed, effect, untracked } from "@preact/signals";
import { getUpscaler, isOnline } from "./device.ts";
import { hasCode, type Item } from "./item.ts";
import { previewProgress } from "./preview.ts";
import { items, selected } from "./queue.ts";
import { isRunning } from "./run.ts";

const SIDE = 80;

const needsThumbnail = (item: Item) =>
  item.reading.value !== undefined && item.thumbnail.value === undefined && !item.isUnreadable.value;

/** Each decodes a whole picture, so they give way to jobs and previews. The selected one is decoded already. */
const next = computed(() => {
  if (selected.value && needsThumbnail(selected.value)) return selected.value;
  if (isRunning.value || previewProgress.value) return undefined;
  return items.value.find((item) => item.isInView.value && needsThumbnail(item));
});

async function makeThumbnail(item: Item, signal: AbortSignal): Promise<void> {
  const { cover, info } = item.reading.value!;
  const size = Math.max(info.width, info.height) > SIDE ? { width: SIDE, height: SIDE } : { scale: 1 };
  try {
    const job = { model: "nearest", frames: "first", ...size, signal } as const;
    item.thumbnail.value = (await (await getUpscaler()).upscale(cover, job)).blob;
  } catch (error) {
    if (signal.aborted) return;
    // A new thread count replaces the upscaler in mid-call.
    if (hasCode(error, "disposed")) return makeThumbnail(item, signal);
    if (hasCode(error, "bad-picture", "unsupported-format")) item.fail(error);
    else item.thumbnail.value = null;
  }
}

export function makeThumbnails(): void {
  effect(() => {
    const item = next.value;
    if (!item) return;
    const stop = new AbortController();
    void untracked(() => makeThumbnail(item, stop.signal));
    return () => stop.abort();
  });
  effect(() => {
    if (!isOnline.value) return;
    for (const { thumbnail } of items.peek()) if (thumbnail.peek() === null) thumbnail.value = undefined;
  });
}
