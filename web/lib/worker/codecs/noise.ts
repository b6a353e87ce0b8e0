import type { NoiseLevel } from "../../api/types.ts";
import type { PictureSummary } from "../core/core.ts";

/** The lowest JPEG quality at which each level gives the best PSNR; docs/formats.md has the measurement. */
const JPEG_LEVELS: [quality: number, level: NoiseLevel][] = [
  [88, 0],
  [65, 1],
  [25, 2],
];

/** The level that `noise: "auto"` takes. */
export function automaticNoise(format: string, { lossy, jpegQuality }: PictureSummary): NoiseLevel {
  if (format !== "jpeg") return lossy ? 1 : -1;
  return JPEG_LEVELS.find(([quality]) => jpegQuality >= quality)?.[1] ?? 3;
}
