/** While the user chooses: warms the model up, and upscales a part of what is in view. */

import { computed, effect, signal } from "@preact/signals";
import type { PictureInfo, Progress, Rect } from "kakudai";
import { visibleRect } from "../viewer/camera.ts";
import { options, optionsKey, resultSize, scaleOf } from "./choices.ts";
import { device, getUpscaler, threads } from "./device.ts";
import { type Item, selected } from "./queue.ts";
import { isRunning } from "./run.ts";
import { costOfPart, millisecondsPerPixel, recordSpeed, speedKey } from "./speed.ts";

const SETTLE_MILLISECONDS = 200;
const BUDGET_MILLISECONDS = 900;
/** Sides of the previewed square, in pixels of the result. */
const FIRST_SIDE = 256;
const SMALLEST_SIDE = 96;
const LARGEST_SIDE = 1400;

interface Preview {
  item: Item;
  key: string;
  region: Rect;
  url: string;
}

/** A preview is always a PNG, so the format does not call for a new one. */
const previewOptions = computed(() => ({ ...options.value, format: "png", quality: undefined }) as const);
const previewKey = computed(() => JSON.stringify(previewOptions.value));

const latest = signal<Preview>();

/** Undefined while no preview is being made. */
export const previewProgress = signal<Progress>();
export const previewFailure = signal<unknown>();

/** The selected picture has a result that was made with the present settings. */
export const isUpToDate = computed(() => selected.value?.result.value?.optionsKey === optionsKey.value);

/** The last preview stays while the next is made, so that a change of settings is seen in place. */
export const preview = computed(() =>
  latest.value?.item === selected.value && !previewFailure.value ? latest.value : undefined,
);

/** The middle of `visible`, as large as the time allows. */
function affordableRegion(picture: PictureInfo, visible: Rect): Rect {
  const scale = Math.max(scaleOf(picture), 2);
  const rate = millisecondsPerPixel(picture);
  const wanted = rate === undefined ? FIRST_SIDE : Math.sqrt(BUDGET_MILLISECONDS / rate) * scale;
  const side = Math.min(Math.max(wanted, SMALLEST_SIDE), LARGEST_SIDE) / scale;
  const width = Math.min(visible.width, Math.ceil(Math.max(side, side ** 2 / visible.height)));
  const height = Math.min(visible.height, Math.ceil(side ** 2 / width));
  const x = visible.x + Math.floor((visible.width - width) / 2);
  const y = visible.y + Math.floor((visible.height - height) / 2);
  return { x, y, width, height };
}

function isMostlyShown(region: Rect): boolean {
  if (preview.value?.key !== previewKey.value) return false;
  const shown = preview.value.region;
  const width = Math.min(shown.x + shown.width, region.x + region.width) - Math.max(shown.x, region.x);
  const height = Math.min(shown.y + shown.height, region.y + region.height) - Math.max(shown.y, region.y);
  return width > 0 && width * height > 0.8 * region.width * region.height;
}

async function makePreview(item: Item, picture: PictureInfo, visible: Rect, signal: AbortSignal) {
  const onProgress = (progress: Progress) => {
    if (!signal.aborted) previewProgress.value = progress;
  };
  const job = { ...previewOptions.value, signal, onProgress };
  const upscaler = await getUpscaler();
  await upscaler.prepare({ ...job, noise: job.noise === "auto" ? picture.noise : job.noise });

  // The first round measures the speed, which may allow the second a larger part.
  for (let round = 0; round < 2; round++) {
    const region = affordableRegion(picture, visible);
    if (isMostlyShown(region)) return;
    const { blob, timings } = await upscaler.upscale(item.file, { ...job, region });
    signal.throwIfAborted();
    recordSpeed(speedKey(picture), costOfPart(region, picture), timings);
    if (latest.value) URL.revokeObjectURL(latest.value.url);
    latest.value = { item, key: previewKey.value, region, url: URL.createObjectURL(blob) };
    previewFailure.value = undefined;
    performance.mark("kakudai:preview");
  }
}

export function previewWhileChoosing(): void {
  // A failure outlasts a change of view: its own message resizes the viewer.
  effect(() => {
    for (const cause of [selected, previewKey, threads, isRunning]) cause.value;
    previewFailure.value = undefined;
  });

  effect(() => {
    const item = selected.value;
    const picture = item?.info.value;
    const visible = visibleRect.value;
    // Any change of the model or the threads starts afresh.
    previewKey.value;
    threads.value;
    if (!picture || !visible || !device.value || item.failure.value || isRunning.value || isUpToDate.value)
      return;
    if (!resultSize(picture, { format: "png" })) return;

    const controller = new AbortController();
    const timer = setTimeout(async () => {
      try {
        await makePreview(item, picture, visible, controller.signal);
      } catch (error) {
        if (!controller.signal.aborted) previewFailure.value = error;
      }
      if (!controller.signal.aborted) previewProgress.value = undefined;
    }, SETTLE_MILLISECONDS);

    return () => {
      clearTimeout(timer);
      controller.abort();
      previewProgress.value = undefined;
    };
  });
}
