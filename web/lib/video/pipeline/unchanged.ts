/** A video that `onlyEnlarge` leaves as it is. Encoding it anew would only lose quality. */

import { type FramesResult, isLargeEnough, type Size, type Upscaler } from "kakudai";
import type { VideoOptions } from "./options.ts";

/** For a result in the source's own container. */
export function isCopied(upright: Size & { pixelAspect?: number }, options: VideoOptions): boolean {
  const { start, end, region, codec = "auto" } = options;
  return (
    !start &&
    end === undefined &&
    !region &&
    codec === "auto" &&
    isLargeEnough({ ...upright, isVideo: true }, options)
  );
}

export const resultOfCopy = (
  { threads }: Upscaler,
  { width, height }: Size,
  frames: number,
): FramesResult => ({
  width,
  height,
  frames,
  model: "none",
  passes: 0,
  noise: -1,
  backend: "engine",
  threads,
  notices: [],
  timings: { load: 0, decode: 0, prepare: 0, infer: 0, encode: 0, total: 0 },
});
