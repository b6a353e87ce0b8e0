import { badOption } from "./errors.ts";
import { MAX_SCALE } from "./limits.ts";
import type { Rect, Size, UpscaleOptions } from "./types.ts";

export const DEFAULT_SCALE = 2;

export type SizeOptions = Pick<UpscaleOptions, "scale" | "width" | "height" | "region">;

/** Where a job's result lies in the enlarged picture. */
export interface Framing {
  /** The whole picture's final size. */
  output: Size;
  /** The part of it to make. */
  window: Rect;
  /** How much the networks must enlarge, at least. */
  factor: number;
}

function scaleOf(picture: Size, { scale, width, height }: SizeOptions): number {
  if (width === undefined && height === undefined) return scale ?? DEFAULT_SCALE;
  return Math.min((width ?? Infinity) / picture.width, (height ?? Infinity) / picture.height);
}

/** The output pixels, along one side, that a run of input pixels touches. */
function cover(
  start: number,
  length: number,
  input: number,
  output: number,
): [start: number, length: number] {
  const first = Math.floor((start * output) / input);
  return [first, Math.ceil(((start + length) * output) / input) - first];
}

function place(picture: Size, options: SizeOptions): Framing {
  const scale = scaleOf(picture, options);
  const output = {
    width: Math.max(1, Math.round(picture.width * scale)),
    height: Math.max(1, Math.round(picture.height * scale)),
  };
  const region = options.region ?? { x: 0, y: 0, width: picture.width, height: picture.height };
  const [x, width] = cover(region.x, region.width, picture.width, output.width);
  const [y, height] = cover(region.y, region.height, picture.height, output.height);
  const factor = Math.max(output.width / picture.width, output.height / picture.height);
  return { output, window: { x, y, width, height }, factor };
}

/** The size of the result of upscaling a picture with these options. It checks no limits. */
export function outputSize(picture: Size, options: SizeOptions = {}): Size {
  const { width, height } = place(picture, options).window;
  return { width, height };
}

/** Throws where the options do not suit this picture. */
export function frame(picture: Size, options: SizeOptions): Framing {
  const framing = place(picture, options);
  const { region } = options;
  const size = `${picture.width}×${picture.height}`;
  if (region && (region.x + region.width > picture.width || region.y + region.height > picture.height)) {
    throw badOption(
      `The region of ${region.width}×${region.height} at (${region.x}, ${region.y}) leaves the picture of ${size}.`,
    );
  }
  if (framing.factor > MAX_SCALE) {
    const { width, height } = framing.output;
    throw badOption(`${width}×${height} is more than ${MAX_SCALE} times ${size}. Ask for a smaller size.`);
  }
  return framing;
}
