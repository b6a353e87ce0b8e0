/** Video frames as decoders give them and encoders take them. docs/video.md describes them. */

import type { Size } from "./values.ts";

/** The numbers are those of ITU-T H.273. */
export interface VideoColour {
  primaries: number;
  transfer: number;
  matrix: number;
  fullRange: boolean;
}

/** As WebCodecs names them. Planes follow each other without padding. */
export type RawFormat = `I4${"20" | "22" | "44"}${"" | "P10" | "P12"}` | "NV12" | "RGBX" | "BGRX";

export interface RawFrame extends Size {
  data: Uint8Array<ArrayBuffer>;
  format: RawFormat;
  /** Of the video itself, also where its decoder has made RGB of it. */
  colour: VideoColour;
  /** How the decoder did that. It took the video for limited range. `capsBlue` is libyuv's habit of dulling blue. */
  conversion?: { matrix: number; capsBlue: boolean };
  /** What sets it upright: 1 to 8, as in EXIF. */
  orientation?: number;
  /** An upright pixel's width over its height. */
  pixelAspect?: number;
}

const BT709 = 1;
const BT601 = 6;
const BT2020 = 9;
const UNSPECIFIED = 2;
const HDR_TRANSFERS = [16, 18];

export const isHdr = ({ transfer }: VideoColour) => HDR_TRANSFERS.includes(transfer);

/** Players take an untagged video for BT.601 unless it is HD. */
const usualMatrix = ({ width, height }: Size) => (width >= 1280 || height > 576 ? BT709 : BT601);

/** Fills in what a file leaves out, as players do. `size` is the stored one. */
export function assumedColour(tags: Partial<VideoColour>, size: Size): VideoColour {
  const given = (code: number | undefined) => (code === UNSPECIFIED ? undefined : code);
  const primaries = given(tags.primaries) ?? (tags.matrix === BT2020 ? BT2020 : BT709);
  return {
    primaries,
    transfer: given(tags.transfer) ?? BT709,
    matrix: given(tags.matrix) ?? (primaries === BT2020 ? BT2020 : usualMatrix(size)),
    fullRange: tags.fullRange ?? false,
  };
}

/** Its matrix is the one that players assume at its size, so that even one that ignores the tags is right. */
export function resultColour(source: VideoColour, size: Size, isToneMapped: boolean): VideoColour {
  const { primaries, transfer } = isToneMapped ? { primaries: BT709, transfer: BT709 } : source;
  return { primaries, transfer, matrix: primaries === BT2020 ? BT2020 : usualMatrix(size), fullRange: false };
}

export function planesOf(format: RawFormat) {
  const [, across = "2", down = "0", depth = "8"] = /^I4(\d)(\d)(?:P(\d+))?$/.exec(format) ?? [];
  return {
    depth: Number(depth),
    halvesColumns: across === "2",
    halvesRows: down === "0",
    isInterleaved: format === "NV12",
  };
}

/** NaN for what is no format. */
export function bytesOfFrame({
  format,
  width,
  height,
}: Pick<RawFrame, "format" | "width" | "height">): number {
  if (format === "RGBX" || format === "BGRX") return 4 * width * height;
  if (!/^(I4(20|22|44)(P1[02])?|NV12)$/.test(format)) return Number.NaN;
  const { depth, halvesColumns, halvesRows } = planesOf(format);
  const chroma = Math.ceil(width / (halvesColumns ? 2 : 1)) * Math.ceil(height / (halvesRows ? 2 : 1));
  return (width * height + 2 * chroma) * (depth > 8 ? 2 : 1);
}
