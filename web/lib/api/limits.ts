/** How large a result may be. docs/formats.md says where the numbers come from. */

import { KakudaiError } from "./errors.ts";
import { type OutputFormat, outputFormats } from "./formats.ts";
import type { Size } from "./values.ts";

export const MAX_CHAIN = 8;
export const MAX_SCALE = 32;

/** Of an animation or a document. The pixels are those of all frames of the result together. */
const MAX_FRAMES = 10_000;
const MAX_MEGAPIXELS_OF_FRAMES = 10_000;
/** An animation's canvas is held whole, at 8 bytes a pixel. */
const MAX_MEGAPIXELS_ANIMATED = 36;

/** The largest frames that the highest levels of H.264, HEVC, VP9 and AV1 all allow. */
const MAX_VIDEO_SIDE = 8192;
const MAX_VIDEO_MEGAPIXELS = 35;

export const fitsVideo = ({ width, height }: Size) =>
  Math.max(width, height) <= MAX_VIDEO_SIDE && width * height <= MAX_VIDEO_MEGAPIXELS * 1e6;

export function checkVideoFrame(size: Size, owner: "video" | "result"): void {
  if (fitsVideo(size)) return;
  throw new KakudaiError(
    "too-large",
    `The ${owner}'s frames have ${size.width}×${size.height} pixels. The limit for video is ` +
      `${MAX_VIDEO_MEGAPIXELS} megapixels, and ${MAX_VIDEO_SIDE} pixels a side.` +
      (owner === "result" ? " Choose a smaller size." : ""),
  );
}

export function fitsFormat({ width, height }: Size, format: OutputFormat): boolean {
  const { side, megapixels } = outputFormats[format];
  return Math.max(width, height) <= side && width * height <= megapixels * 1e6;
}

export function checkOutput(size: Size, format: OutputFormat): void {
  if (fitsFormat(size, format)) return;
  const { label, side, megapixels } = outputFormats[format];
  throw new KakudaiError(
    "too-large",
    `The result would be ${size.width}×${size.height} pixels. The limit for ${label} is ` +
      `${megapixels} megapixels, and ${side} pixels a side. ` +
      (fitsFormat(size, "png") ? "Choose PNG or a smaller scale." : "Choose a smaller scale or a region."),
  );
}

export function checkFrames(frames: number, { width, height }: Size, kind: string): void {
  const megapixels = (width * height) / 1e6;
  const isTooWide = kind === "animation" && megapixels > MAX_MEGAPIXELS_ANIMATED;
  if (frames <= MAX_FRAMES && frames * megapixels <= MAX_MEGAPIXELS_OF_FRAMES && !isTooWide) return;
  throw new KakudaiError(
    "too-large",
    `The result would have ${frames} frames of ${width}×${height} pixels. The limits are ${MAX_FRAMES} frames, ` +
      `${MAX_MEGAPIXELS_OF_FRAMES} megapixels in all, and ${MAX_MEGAPIXELS_ANIMATED} in a frame of an animation. ` +
      "Choose a smaller scale or only the first frame, or cut it into parts.",
  );
}
