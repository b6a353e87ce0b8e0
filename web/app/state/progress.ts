/** How far the running job has come. */

import { computed, signal } from "@preact/signals";
import type { VideoProgress } from "kakudai/video";

interface Status extends VideoProgress {
  /** The place of the present picture in this run, from 0. */
  index: number;
  count: number;
  millisecondsLeft: number | undefined;
}

/** Without a GPU, each frame that is painted takes time from the job. */
const PROGRESS_MILLISECONDS = 250;

export const status = signal<Status>();

/** Of the present picture, once its model has loaded. */
export const fractionDone = computed(() =>
  status.value?.stage === "infer" ? status.value.fraction : Number(status.value?.stage === "encode"),
);

/** Reports a picture's progress. Its own pace replaces the `expected` time once it has shown one. */
export function reporter(
  index: number,
  expected: number | undefined,
  rest: () => { count: number; milliseconds: number },
): (progress: VideoProgress) => void {
  /** A video that is resumed starts with some of it done. */
  let start: { at: number; fraction: number } | undefined;
  let shownAt = 0;
  return (progress) => {
    const isSameStage = status.value?.index === index && status.value.stage === progress.stage;
    if (isSameStage && performance.now() - shownAt < PROGRESS_MILLISECONDS) return;
    shownAt = performance.now();
    let left = expected;
    if (progress.stage === "infer") {
      start ??= { at: performance.now(), fraction: progress.fraction };
      const [elapsed, done] = [performance.now() - start.at, progress.fraction - start.fraction];
      if (done > 0.05 || (done > 0 && elapsed > 1500)) left = (elapsed * (1 - progress.fraction)) / done;
    }
    if (progress.stage === "encode") left = undefined;
    const later = rest();
    status.value = {
      ...progress,
      index,
      count: index + 1 + later.count,
      millisecondsLeft: left && left + later.milliseconds,
    };
  };
}
