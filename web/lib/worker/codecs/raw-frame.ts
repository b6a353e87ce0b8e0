/** From a video's frame to a picture. */

import { isHdr, planesOf, type RawFrame } from "../../api/raw-frames.ts";
import type { Core, Picture } from "../core/core.ts";
import { ColourAdapter } from "./colour.ts";
import { Output, PLAIN_STILL } from "./output.ts";

/** BT.2020 and the two of P3. The primaries of SD and HD are so near to sRGB's that browsers treat them alike. */
const WIDE_PRIMARIES = [9, 11, 12];
const NOTHING = new Uint8Array();

/** It is upright. With `toSrgb`, HDR is tone-mapped and wide colours are narrowed. */
export async function pictureOfFrame(
  core: Core,
  frame: RawFrame,
  toSrgb: ColourAdapter | undefined,
): Promise<Picture> {
  const { data, width, height, format, colour, orientation = 1, pixelAspect = 1 } = frame;
  const converts = toSrgb && (isHdr(colour) || WIDE_PRIMARIES.includes(colour.primaries));
  const planes = planesOf(format);
  const conversion = { matrix: colour.matrix, capsBlue: false, ...frame.conversion };
  const coding = {
    layout: { size: { width, height }, ...planes },
    conversion: format.endsWith("X") ? { ...conversion, isBlueFirst: format === "BGRX" } : undefined,
    matrix: colour.matrix,
    isFullRange: colour.fullRange,
    orientation,
    rgbDepth: converts || planes.depth > 8 ? 16 : 8,
  };
  const raster = core.rasterOfFrame(data, coding, {
    profile: NOTHING,
    exif: NOTHING,
    xmp: NOTHING,
    palette: NOTHING,
    colourChunks: converts ? { cICP: Uint8Array.of(colour.primaries, colour.transfer, 0, 1) } : {},
    model: 0,
    resolution: pixelAspect === 1 ? undefined : { x: 1, y: pixelAspect, absolute: false },
  });
  return (await (toSrgb ?? new ColourAdapter(core, "video", "rgba")).toPicture(raster)).picture;
}

/** A frame as a PNG in sRGB. */
export async function stillOfFrame(core: Core, frame: RawFrame): Promise<Blob> {
  using picture = await pictureOfFrame(core, frame, new ColourAdapter(core, "video", "rgba"));
  using output = await Output.open(core, "png");
  const size = picture.layout().size;
  const whole = { x: 0, y: 0, ...size };
  const framing = { output: size, window: whole, file: size, place: whole };
  output.start(picture, { ...PLAIN_STILL, framing });
  const abilities = { gates: false, wholeBytes: 0, handsAcross: false, handsDown: false, flatAreas: false };
  const look = {
    keepsColours: false,
    strength: 1,
    snapsToSource: false,
    hasSixteenGreys: false,
    hasHardAlpha: false,
  };
  const spec = {
    ...framing,
    passes: [],
    nearest: true,
    tile: 0,
    tta: 1,
    wraps: { across: false, down: false },
    alphaIsData: false,
    look,
    abilities,
  };
  using copying = new core.Job(picture, spec, output.startFrame(whole));
  while (!copying.done()) copying.next();
  output.drain();
  return (output.finish() as { blob: Blob }).blob;
}
