/** How large a result may be. docs/formats.md says where the numbers come from. */

import { KakudaiError } from "./errors.ts";
import type { OutputFormat, Size } from "./types.ts";

export const MAX_SCALE = 32;

/** The formats that are written. */
export const outputFormats = {
  png: { label: "PNG", side: 1_000_000, megapixels: 1000 },
  jpeg: { label: "JPEG", side: 65_500, megapixels: 80 },
  webp: { label: "WebP", side: 16_383, megapixels: 36 },
  avif: { label: "AVIF", side: 32_768, megapixels: 36 },
};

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
