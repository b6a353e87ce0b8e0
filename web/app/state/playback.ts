/** Plays both sides of a video in step. While it is paused, the viewer shows exact stills instead. */

import { computed, effect, signal, untracked } from "@preact/signals";
import { isRunning } from "./run.ts";
import { clip, leftResult, rightResult } from "./views.ts";

/** A side that is further behind or ahead seeks. Otherwise its speed is changed until it has caught up. */
const MOST_DRIFT_SECONDS = 0.3;
const CATCH_UP_SECONDS = 0.5;
const DRIFT_IGNORED_SECONDS = 0.008;

export interface Screen {
  video: HTMLVideoElement;
  /** The time in the original at which its file starts. */
  start: number;
}

export const isPlayingVideo = signal(false);
export const cannotPlay = signal(false);
/** The right one has the sound, and leads. */
export const screens = { left: signal<Screen>(), right: signal<Screen>() };

const sides = computed(() => [leftResult.value?.id, rightResult.value?.id].join());

export function pause(): void {
  if (!isPlayingVideo.peek()) return;
  isPlayingVideo.value = false;
  void clip.peek()?.seek(clip.peek()!.position.peek());
}

effect(() => {
  for (const cause of [clip, sides, isRunning]) cause.value;
  cannotPlay.value = false;
  untracked(pause);
});

function seek({ video, start }: Screen, time: number, signal: AbortSignal): Promise<unknown> {
  video.currentTime = Math.max(time - start, 0);
  return new Promise((resolve) => video.addEventListener("canplay", resolve, { signal }));
}

function keepInStep(follower: Screen, time: number): void {
  const { video, start } = follower;
  const behind = time - start - video.currentTime;
  if (video.seeking || video.ended || time < start) return;
  if (Math.abs(behind) > MOST_DRIFT_SECONDS) video.currentTime = time - start;
  else video.playbackRate = Math.abs(behind) < DRIFT_IGNORED_SECONDS ? 1 : 1 + behind / CATCH_UP_SECONDS;
}

effect(() => {
  const [left, right, playing] = [screens.left.value, screens.right.value, clip.value];
  if (!left || !right || !playing || !isPlayingVideo.value) return;
  const stop = new AbortController();
  const { signal } = stop;
  const fail = () => {
    if (signal.aborted) return;
    cannotPlay.value = true;
    pause();
  };
  function follow(): void {
    if (signal.aborted) return;
    playing!.position.value = right!.start + right!.video.currentTime;
    keepInStep(left!, playing!.position.peek());
    if (right!.video.ended) pause();
    else requestAnimationFrame(follow);
  }
  const { start, end } = untracked(() => playing.span);
  const position = playing.position.peek();
  const from =
    position >= start && position < end - 2 / (playing.info.frames / playing.info.duration)
      ? position
      : start;
  for (const { video } of [left, right]) video.addEventListener("error", fail, { signal });
  Promise.all([seek(left, from, signal), seek(right, from, signal)])
    .then(() => Promise.all([left.video.play(), right.video.play()]))
    .then(follow, fail);
  return () => {
    stop.abort();
    for (const { video } of [left, right]) video.pause();
  };
});
