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
/** Both sides of one frame, which change together. */
export const shownFrames = signal<{ index: number; left: Frame; right?: Frame }>();

const info = computed(() => {
  const reading = selected.value?.reading.value;
  return reading?.archive ? undefined : reading?.info;
});
export const frameCount = computed(() => (isRunning.value ? 1 : (info.value?.frames ?? 1)));
export const isAnimation = computed(() => frameCount.value > 1 && !info.value?.paged);

const fileOf = (side: typeof leftResult) =>
  computed(() =>
    side.value && side.value.facts.frames > 1 && !side.value.view ? side.value.file : undefined,
  );
const [leftFile, rightFile] = [fileOf(leftResult), fileOf(rightResult)];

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
    isAnimation.value && rightFile.value !== undefined && !matchMedia("(prefers-reduced-motion)").matches;
  batch(() => {
    shownFrames.value = undefined;
    wanted.value = 0;
    isPlaying.value = plays;
  });
});

effect(() => {
  const [index, count, plays] = [wanted.value, frameCount.value, isPlaying.value && isVisible.value];
  const [left = selected.value?.picture.file, right] = [leftFile.value, rightFile.value];
  // A still result on the left has only the first frame, which the viewer shows without this.
  if (count === 1 || !left || (index === 0 && !plays) || (leftResult.value && !leftFile.value)) {
    shownFrames.value = undefined;
    return;
  }
  let isStale = false;
  let timer: ReturnType<typeof setTimeout> | undefined;
  async function show(): Promise<void> {
    const start = performance.now();
    const upscaler = await getUpscaler();
    const [first, second] = await Promise.all([
      upscaler.readFrame(left!, index),
      right && upscaler.readFrame(right, index),
    ]);
    if (isStale) return;
    shownFrames.value = { index, left: first, right: second };
    const duration = first.milliseconds > 10 ? first.milliseconds : UNTIMED_MILLISECONDS;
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
