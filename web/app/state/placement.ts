/** Where a result lies over its original, which it may crop, pad or stretch. */

import { outputSize, type Rect, type Size, type UpscaleOptions } from "kakudai";
import { formatFor, type JobOptions, options, type Shape, withoutReader } from "./choices.ts";
import { optionsOf, pictureFormatOf, type Result } from "./records.ts";

export interface Placement {
  /** The file's edges, in the original's pixels. */
  area: Rect;
  /** The file's pixels across, for one of the original's. */
  scale: number;
  /** How many times as much it is enlarged down as across, where pixels are made square, as a player does. */
  stretch: number;
}

export const wholeOf = ({ width, height }: Size): Rect => ({ x: 0, y: 0, width, height });

/** Without a result, that of the one which the present settings would give. */
export function placementOf(picture: Shape, result?: Result): Placement {
  const job = result ? (optionsOf(result) as JobOptions) : options.value;
  const { scale, width, height, fit, onlyEnlarge, dpi } = withoutReader(job, picture);
  const format = (result && pictureFormatOf(result)) ?? formatFor(picture, options.value);
  const asked: UpscaleOptions = { scale, width, height, fit, onlyEnlarge, dpi, format };
  const file = result?.facts ?? outputSize(picture, asked);
  const enlarged = fit ? outputSize(picture, { ...asked, region: wholeOf(picture) }) : file;
  const [across, down] = [enlarged.width / picture.width, enlarged.height / picture.height];
  // The library crops and pads evenly, with an odd pixel at the end.
  const start = (side: "width" | "height") => Math.trunc((enlarged[side] - file[side]) / 2);
  return {
    area: {
      x: start("width") / across,
      y: start("height") / down,
      width: file.width / across,
      height: file.height / down,
    },
    scale: across,
    stretch: picture.pixelAspect ? (picture.isVideo ? 1 / picture.pixelAspect : down / across) : 1,
  };
}

/** The whole pixels of `rect` that are within `bounds`, or else the nearest one that is. */
export function clipTo(rect: Rect, bounds: Rect): Rect {
  const span = (start: "x" | "y", length: "width" | "height") => {
    const last = Math.max(0, Math.floor(bounds[start] + bounds[length]) - 1);
    const from = Math.min(Math.max(Math.floor(rect[start]), Math.ceil(bounds[start])), last);
    return [from, Math.max(1, Math.min(Math.ceil(rect[start] + rect[length]), last + 1) - from)] as const;
  };
  const [[x, width], [y, height]] = [span("x", "width"), span("y", "height")];
  return { x, y, width, height };
}
