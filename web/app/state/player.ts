/** Plays both sides of an animation in step, and turns a document's pages. */

import { batch, computed, effect, signal } from "@preact/signals";
import type { Frame } from "kakudai";
import { getUpscaler } from "./device.ts";
import { selected } from "./queue.ts";
import { isRunning } from "./run.ts";
import { leftResult, rightResult } from "./views.ts";

/** Browsers show a frame of 10 ms or less for this long. */
const UNTIMED_MILLISECONDS = 100;

const wanted = signal(0);
const isVisible = signal(!document.hidden);
export const isPlaying = signal(false);
/** Both sides of one frame, which change together. A side that shows a still result has none. */
export const shownFrames = signal<{ index: number; left?: Frame; right?: Frame }>();

const info = computed(() => {
  const reading = selected.value?.reading.value;
  return reading?.archive || reading?.clip ? undefined : reading?.info;
});

/** The file whose frames a side shows: its result, or without one the original. A still result has none. */
const sourceOf = (side: typeof leftResult) =>
  computed(() => {
    if (!side.value)
      return selected.value && { file: selected.value.picture.file, frames: info.value?.frames ?? 1 };
    const { file, facts, view } = side.value;
    return facts.frames > 1 && !view ? { file, frames: facts.frames } : undefined;
  });
const [leftSource, rightSource] = [sourceOf(leftResult), sourceOf(rightResult)];
const rightId = computed(() => rightResult.value?.id);

export const frameCount = computed(() =>
  isRunning.value || !(leftSource.value || rightSource.value) ? 1 : (info.value?.frames ?? 1),
);
export const isAnimation = computed(() => frameCount.value > 1 && !info.value?.paged);

export function step(by: number): void {
  batch(() => {
    isPlaying.value = false;
    wanted.value = ((shownFrames.value?.index ?? 0) + by + frameCount.value) % frameCount.value;
  });
}

document.addEventListener("visibilitychange", () => {
  isVisible.value = !document.hidden;
});

// A finished animation starts by itself. A preview is of the first frame alone.
effect(() => {
  selected.value;
  const plays =
    isAnimation.value && rightId.value !== undefined && !matchMedia("(prefers-reduced-motion)").matches;
  batch(() => {
    shownFrames.value = undefined;
    wanted.value = 0;
    isPlaying.value = plays;
  });
});

effect(() => {
  const [index, count, plays] = [wanted.value, frameCount.value, isPlaying.value && isVisible.value];
  const [left, right] = [leftSource.value, rightSource.value];
  // The viewer shows the first frame without this.
  if (count === 1 || (index === 0 && !plays)) {
    shownFrames.value = undefined;
    return;
  }
  let isStale = false;
  let timer: ReturnType<typeof setTimeout> | undefined;
  async function show(): Promise<void> {
    const start = performance.now();
    const upscaler = await getUpscaler();
    // A GIF leaves out frames that are too short for it, so a result may have fewer.
    const read = (source: typeof left) =>
      source && upscaler.readFrame(source.file, Math.floor((index * source.frames) / count));
    const reading = read(left);
    const [first, second] = await Promise.all([reading, right?.file === left?.file ? reading : read(right)]);
    if (isStale) return;
    shownFrames.value = { index, left: first, right: second };
    const { milliseconds } = (first ?? second)!;
    const duration = milliseconds > 10 ? milliseconds : UNTIMED_MILLISECONDS;
    const advance = () => {
      wanted.value = (index + 1) % count;
    };
    // The next takes about as long to read as this one did.
    if (plays) timer = setTimeout(advance, duration - (performance.now() - start));
  }
  show().catch(() => {
    if (!isStale) isPlaying.value = false;
  });
  return () => {
    isStale = true;
    clearTimeout(timer);
  };
});
