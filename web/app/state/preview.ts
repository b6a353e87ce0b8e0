/** While the user chooses: warms the model up, and upscales a part of what is in view. */

import { computed, effect, signal } from "@preact/signals";
import type { PictureInfo, Progress, Rect } from "kakudai";
import { visibleRect } from "../viewer/camera.ts";
import { automaticLevel, optionsFor, scaleOf, sizeProblem } from "./choices.ts";
import { device, getUpscaler, isOnline, threads } from "./device.ts";
import { hasCode, type Item, type Reading } from "./item.ts";
import { clipTo, placementOf, wholeOf } from "./placement.ts";
import { selected } from "./queue.ts";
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
  file: Blob;
  /** The same part without the model. The viewer mixes the two, so that a change of strength shows at once. */
  plain: Blob;
  /** The frame of a video that it shows. */
  still: Blob | undefined;
}

/** A preview is always a still PNG, so what only concerns the file does not call for a new one. */
const previewOptions = computed(
  () =>
    ({
      ...optionsFor(selected.value?.reading.value?.info ?? {}),
      strength: undefined,
      format: "png",
      frames: "first",
      quality: undefined,
      metadata: undefined,
      dpi: undefined,
    }) as const,
);
const previewKey = computed(() => JSON.stringify(previewOptions.value));

const latest = signal<Preview>();

/** Undefined while no preview is being made. */
export const previewProgress = signal<Progress>();
export const previewFailure = signal<unknown>();

const isReady = computed(() => device.value !== undefined);

/** The last preview stays while the next is made, so that a change of settings is seen in place. */
export const preview = computed(() =>
  latest.value?.item === selected.value &&
  latest.value?.still === selected.value?.reading.value?.clip?.still.value.file &&
  !previewFailure.value
    ? latest.value
    : undefined,
);

/** The middle of what is both in view and in the result, as large as the time allows. */
function affordableRegion(picture: PictureInfo, inView: Rect): Rect {
  const visible = clipTo(clipTo(inView, wholeOf(picture)), placementOf(picture).area);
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

async function makePreview(
  item: Item,
  { cover, info: picture, clip }: Reading,
  visible: Rect,
  signal: AbortSignal,
) {
  const onProgress = (progress: Progress) => {
    if (!signal.aborted) previewProgress.value = progress;
  };
  const job = { ...previewOptions.value, signal, onProgress };
  const upscaler = await getUpscaler();
  const noise = job.noise === "auto" ? automaticLevel(picture.noise) : job.noise;
  await upscaler.prepare({ ...job, noise });

  // The first round measures the speed, which may allow the second a larger part.
  for (let round = 0; round < 2; round++) {
    const region = affordableRegion(picture, visible);
    if (isMostlyShown(region)) return;
    // A still of a video is a PNG, which would count as clean.
    const upscale = (strength = 1) =>
      upscaler.upscale(cover, { ...job, strength, region, ...(clip && { noise }) });
    let { blob, timings } = await upscale();
    // A video's estimate multiplies this time by thousands, and a short first run is mostly warming up.
    if (clip && timings.total < BUDGET_MILLISECONDS / 3) ({ timings } = await upscale());
    const plain = job.model === "nearest" ? blob : (await upscale(0)).blob;
    signal.throwIfAborted();
    recordSpeed(speedKey(picture), costOfPart(region, picture), timings);
    latest.value = { item, key: previewKey.value, region, file: blob, plain, still: clip && cover };
    // What kept the job from its model is over.
    if (hasCode(item.failure.value, "download-failed", "model-missing", "bad-model")) item.forgive();
    previewFailure.value = undefined;
    performance.mark("kakudai:preview");
  }
}

export function previewWhileChoosing(): void {
  // A failure outlasts a change of view: its own message resizes the viewer.
  effect(() => {
    for (const cause of [selected, previewKey, threads, isRunning, isOnline]) cause.value;
    previewFailure.value = undefined;
  });

  effect(() => {
    const item = selected.value;
    const reading = item?.reading.value;
    const visible = visibleRect.value;
    // Any change of the model or the threads starts afresh.
    previewKey.value;
    threads.value;
    isOnline.value;
    if (
      !reading ||
      !visible ||
      !isReady.value ||
      item.isUnreadable.value ||
      isRunning.value ||
      item.current.value
    )
      return;
    if (sizeProblem(reading.info, { format: "png", frames: "first" })) return;

    const controller = new AbortController();
    const timer = setTimeout(async () => {
      try {
        await makePreview(item, reading, visible, controller.signal);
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
