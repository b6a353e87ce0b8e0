/** The real job: the queue's pictures, one after another. */

import { batch, computed, signal } from "@preact/signals";
import type { Progress, UpscaleResult } from "kakudai";
import { fitsImage } from "../viewer/limits.ts";
import { TileCanvas } from "../viewer/tile-canvas.ts";
import { options, optionsKey, resultSize } from "./choices.ts";
import { getUpscaler } from "./device.ts";
import { keepAwakeAndOpen } from "./guard.ts";
import { resultPath } from "./names.ts";
import { type Item, items, results, selected } from "./queue.ts";
import { estimate, recordSpeed, speedKey } from "./speed.ts";

interface Status extends Progress {
  /** The place of the present picture in this run, from 0. */
  index: number;
  count: number;
  millisecondsLeft: number | undefined;
}

/** Without a GPU, each frame that is painted takes time from the job. */
const PROGRESS_MILLISECONDS = 250;

const controller = signal<AbortController>();

export const isRunning = computed(() => controller.value !== undefined);
export const status = signal<Status>();

/** Of the present picture, once its model has loaded. */
export const fractionDone = computed(() =>
  status.value?.stage === "infer" ? status.value.fraction : Number(status.value?.stage === "encode"),
);

const lacking = computed(() =>
  items.value.filter((item) => item.result.value?.optionsKey !== optionsKey.value),
);

/** Every readable picture has a result for the present settings. */
export const isFinished = computed(
  () => items.value.length > 0 && lacking.value.every((item) => item.isUnreadable),
);

/** What "Upscale" would take: what is left, or else everything once more. */
export const pending = computed(() => (isFinished.value ? items.value : lacking.value));

export const canRun = computed(() => pending.value.some(({ info }) => !info.value || resultSize(info.value)));

export const estimateFor = (some: Item[]) => estimate(some.flatMap((item) => item.info.value ?? []));

/** Reports the progress of `run[index]`. Its own pace replaces the estimate once it has shown one. */
function reporter(run: Item[], index: number): (progress: Progress) => void {
  const expected = estimateFor([run[index]!]);
  const later = estimateFor(run.slice(index + 1)) ?? 0;
  let start: number | undefined;
  let shownAt = 0;
  return (progress) => {
    const isSameStage = status.value?.index === index && status.value.stage === progress.stage;
    if (isSameStage && performance.now() - shownAt < PROGRESS_MILLISECONDS) return;
    shownAt = performance.now();
    let left = expected;
    if (progress.stage === "infer") {
      start ??= performance.now();
      const elapsed = performance.now() - start;
      const hasPace = progress.fraction > 0.05 || (progress.fraction > 0 && elapsed > 1500);
      if (hasPace) left = elapsed * (1 / progress.fraction - 1);
    }
    if (progress.stage === "encode") left = undefined;
    status.value = { ...progress, index, count: run.length, millisecondsLeft: left && left + later };
  };
}

const nextPaint = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));

/** Swaps the tiles for the file itself, which has every pixel and its colour profile. */
async function showResult(item: Item, tiles: TileCanvas, clickTime: number): Promise<void> {
  const result = item.result.value!;
  const markPainted = async () => {
    await nextPaint();
    item.clickToPicture.value = performance.mark("kakudai:painted").startTime - clickTime;
  };
  await tiles.drawn;
  const tilesSuffice = !tiles.isReduced || !fitsImage(result);
  if (tilesSuffice) await markPainted();
  if (!fitsImage(result)) return;
  const image = new Image();
  image.src = result.url;
  // Chromium declines to decode a very large image ahead of time, and still shows it.
  await image.decode().catch(() => undefined);
  if (image.naturalWidth > 0 && item.canvas.value === tiles.canvas) item.canvas.value = undefined;
  if (!tilesSuffice) await markPainted();
}

function keepResult(item: Item, result: UpscaleResult): void {
  const taken = results.value.filter((other) => other !== item.result.value).map((other) => other.path);
  const path = resultPath(item.path, options.value.format!, taken);
  item.setResult({ ...result, path, url: URL.createObjectURL(result.blob), optionsKey: optionsKey.value });
  if (item.info.value) recordSpeed(speedKey(item.info.value), item.info.value, result.timings);
}

async function runItem(
  item: Item,
  onProgress: (progress: Progress) => void,
  cancelled: AbortSignal,
  start: number,
) {
  const signal = AbortSignal.any([cancelled, item.removal.signal]);
  const tiles = new TileCanvas();
  const earlierCanvas = item.canvas.value;
  batch(() => {
    item.activity.value = "working";
    item.failure.value = undefined;
    item.clickToPicture.value = undefined;
    item.canvas.value = tiles.canvas;
    onProgress({ stage: "decode", fraction: 0 });
  });
  try {
    await item.inspect();
    if (item.failure.value) throw item.failure.value;
    const upscaler = await getUpscaler();
    const result = await upscaler.upscale(item.file, {
      ...options.value,
      signal,
      onProgress,
      onTile: tiles.draw,
    });
    performance.mark("kakudai:result", { detail: result.timings });
    keepResult(item, result);
    showResult(item, tiles, start);
  } catch (error) {
    item.canvas.value = earlierCanvas;
    if (!signal.aborted) item.failure.value = error;
  }
  item.activity.value = "idle";
}

export async function run(): Promise<void> {
  const clickTime = performance.mark("kakudai:click").startTime;
  const queue = pending.value;
  const cancelled = new AbortController();
  batch(() => {
    controller.value = cancelled;
    for (const item of queue) item.activity.value = "waiting";
  });
  const release = keepAwakeAndOpen();

  // The viewer follows the work until the user picks a picture to look at.
  let followed = selected.value;
  for (const [index, item] of queue.entries()) {
    if (cancelled.signal.aborted) break;
    if (item.removal.signal.aborted) continue;

    if (selected.value === followed && !item.isUnreadable) selected.value = followed = item;
    await runItem(
      item,
      reporter(queue, index),
      cancelled.signal,
      index === 0 ? clickTime : performance.now(),
    );
  }

  release();
  batch(() => {
    for (const item of queue) item.activity.value = "idle";
    controller.value = undefined;
    status.value = undefined;
  });
}

export function cancel(): void {
  controller.value?.abort();
}
