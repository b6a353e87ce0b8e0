/** How large a result may be. docs/formats.md says where the numbers come from. */

import { KakudaiError } from "./errors.ts";
import { type OutputFormat, outputFormats } from "./formats.ts";
import type { Size } from "./values.ts";

export const MAX_SCALE = 32;

/** Of an animation or a document. The pixels are those of all frames of the result together. */
const MAX_FRAMES = 10_000;
const MAX_MEGAPIXELS_OF_FRAMES = 10_000;
/** An animation's canvas is held whole, at 8 bytes a pixel. */
const MAX_MEGAPIXELS_ANIMATED = 36;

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
