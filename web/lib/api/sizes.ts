import { badOption } from "./errors.ts";
import { outputFormats, type PictureType, resultFormat } from "./formats.ts";
import { MAX_SCALE } from "./limits.ts";
import type { Rect, Size, UpscaleOptions } from "./types.ts";

export const DEFAULT_SCALE = 2;

/** Programs that round a resolution, or convert its unit, make its two numbers differ by up to this factor. */
const ROUNDING_OF_RESOLUTIONS = 1.03;
/** No scanner or screen goes beyond this, so such numbers are a writer's mistake. */
const MAX_PIXEL_ASPECT = 8;

/** The fields of `PictureInfo` that decide a result's size. */
export interface PictureShape extends Size, PictureType {
  pixelAspect?: number;
  isVideo?: boolean;
}

export type SizeOptions = Pick<
  UpscaleOptions,
  "scale" | "width" | "height" | "fit" | "onlyEnlarge" | "region" | "dpi" | "frames"
> & {
  /** "rgba" stands for bare pixels. */
  format?: UpscaleOptions["format"] | "rgba";
};

/** A pixel's width over its height. */
export function pixelAspectOf(resolution: { x: number; y: number } | undefined): number {
  const aspect = resolution ? resolution.y / resolution.x : 1;
  const skew = Math.max(aspect, 1 / aspect);
  return skew > ROUNDING_OF_RESOLUTIONS && skew <= MAX_PIXEL_ASPECT ? aspect : 1;
}

/**
 * The size that the options refer to. Where the result cannot say that its pixels are not square, they are made
 * square, by stretching the side with the lower resolution. So are a video's for a width or a height, which is meant
 * as a player shows it.
 */
function sizeToScale(picture: PictureShape, options: SizeOptions): Size {
  const { format, frames, dpi } = options;
  const { width, height, pixelAspect = 1 } = picture;
  const keepsPixelShape = picture.isVideo
    ? !(options.width ?? options.height)
    : dpi === undefined &&
      format !== "rgba" &&
      outputFormats[resultFormat(picture, { format, frames })].hasResolution;
  if (keepsPixelShape) return { width, height };
  return {
    width: Math.round(width * Math.max(pixelAspect, 1)),
    height: Math.round(height / Math.min(pixelAspect, 1)),
  };
}

/** Where a job's result lies in the enlarged picture. */
export interface Framing {
  /** The whole picture's final size. */
  output: Size;
  /** The part of `output` that is computed. */
  window: Rect;
  /** The result file's size, and where the window lies in it. The rest of the file is padding. */
  file: Size;
  place: Rect;
  /** How much the networks must enlarge, at least. Making pixels square is left to resampling. */
  factor: number;
  /** With `onlyEnlarge`, the picture is large enough: it keeps its size, and no network runs. */
  isLargeEnough: boolean;
}

function scaleOf(picture: Size, { scale, width, height, fit }: SizeOptions): number {
  if (width === undefined && height === undefined) return scale ?? DEFAULT_SCALE;
  const ratios = [width && width / picture.width, height && height / picture.height].filter(
    (ratio) => ratio !== undefined,
  );
  return fit === "cover" ? Math.max(...ratios) : Math.min(...ratios);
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

function place(picture: PictureShape, options: SizeOptions): Framing {
  const base = sizeToScale(picture, options);
  const isLargeEnough = options.onlyEnlarge === true && scaleOf(base, options) <= 1;
  const scale = isLargeEnough ? 1 : scaleOf(base, options);
  const output = {
    width: Math.max(1, Math.round(base.width * scale)),
    height: Math.max(1, Math.round(base.height * scale)),
  };
  const region = options.region ?? { x: 0, y: 0, width: picture.width, height: picture.height };
  const [x, width] = cover(region.x, region.width, picture.width, output.width);
  const [y, height] = cover(region.y, region.height, picture.height, output.height);
  const factor = Math.max(output.width / base.width, output.height / base.height);
  const isExact = options.fit && options.fit !== "inside" && !options.region && !isLargeEnough;
  const file = { width: (isExact && options.width) || width, height: (isExact && options.height) || height };
  // A side that is longer than the file's is cropped, and a shorter one padded, evenly at both ends.
  const shown = { width: Math.min(width, file.width), height: Math.min(height, file.height) };
  const centred = (outer: Size) => ({
    x: (outer.width - shown.width) >> 1,
    y: (outer.height - shown.height) >> 1,
    ...shown,
  });
  const window = isExact ? centred(output) : { x, y, width, height };
  return { output, window, file, place: centred(file), factor, isLargeEnough };
}

/** Video encoders take only even sides. */
export const evenSize = ({ width, height }: Size): Size => ({
  width: width + (width % 2),
  height: height + (height % 2),
});

/** The size of the result of upscaling a picture with these options. It checks no limits. */
export function outputSize(picture: PictureShape, options: SizeOptions = {}): Size {
  const { file } = place(picture, options);
  return picture.isVideo ? evenSize(file) : file;
}

/** Whether `onlyEnlarge` is set, and leaves this picture at its size. */
export const isLargeEnough = (picture: PictureShape, options: SizeOptions): boolean =>
  place(picture, options).isLargeEnough;

/** Throws where the options do not suit this picture. */
export function checkedFraming(picture: PictureShape, options: SizeOptions): Framing {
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
