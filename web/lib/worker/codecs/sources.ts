/** The decoder for each format, wherever it lives. */

import type { Size } from "../../api/types.ts";
import type { Core, Picture } from "../core/core.ts";
import { type DecoderModule, type Source, startModule } from "./modules.ts";

type Open = (core: Core, file: Uint8Array, format: string) => Source | Promise<Source>;

const NOTHING = new Uint8Array();

const openInModule: Open = async (core, file, format) => {
  const decoder = new (await startModule<DecoderModule>(`${format}-decoder`)).Decoder(file);
  const adopt = (picture: Picture) => {
    const [layout, samples, metadata] = [picture.layout(), picture.samples(), picture.metadata()];
    picture.delete();
    const foreign = {
      layout,
      rowBytes: samples.length / layout.size.height,
      bits: layout.depth,
      premultiplied: false,
    };
    return core.adoptPicture(foreign, samples, metadata);
  };
  return {
    summary: () => decoder.summary(),
    still: () => adopt(decoder.still()),
    next: () => adopt(decoder.next()),
    milliseconds: () => decoder.milliseconds(),
    delete() {},
  };
};

export const homeOf = (format: string) =>
  ["png", "jpeg", "bmp", "tga", "rgba"].includes(format) ? "core" : "module";

export const openSource: Open = (core, file, format) => {
  if (homeOf(format) === "core") return new core.Decoder(file);
  return openInModule(core, file, format);
};

/** Bare 8-bit RGBA. */
export function pixelSource(core: Core, rgba: Uint8Array, size: Size): Source {
  core.checkSize(size.width, size.height);
  const foreign = {
    layout: { size, channels: 4, depth: 8 },
    rowBytes: 4 * size.width,
    bits: 8,
    premultiplied: false,
  };
  const metadata = {
    profile: NOTHING,
    exif: NOTHING,
    xmp: NOTHING,
    colourCodes: NOTHING,
    resolution: undefined,
  };
  const still = () => core.adoptPicture(foreign, rgba, metadata);
  const summary = {
    size,
    frames: 1,
    hasOwnStill: false,
    paged: false,
    plays: 0,
    cmyk: false,
    lossy: false,
    jpegQuality: 0,
    resolution: undefined,
  };
  return { summary: () => summary, still, next: still, milliseconds: () => 0, delete() {} };
}
