/** The decoder for each format, wherever it lives. */

import { type FormatName, formats } from "../../api/formats.ts";
import type { Size } from "../../api/types.ts";
import type { Core, Raster } from "../core/core.ts";
import { loadModule, startModule } from "../core/modules.ts";
import type { DecoderModule, FileDecoder } from "./modules.ts";

type Open = (core: Core, file: Uint8Array, format: string) => FileDecoder | Promise<FileDecoder>;

const NOTHING = new Uint8Array();
/** As `ColourModel` numbers it. */
const RGB = 0;
const DISPLAY_P3_CODES = Uint8Array.of(12, 13, 0, 1);

const openInModule: Open = async (core, file, format) => {
  const decoder = new (await startModule<DecoderModule>(`${format}-decoder`)).Decoder(file);
  const copyToCore = (decoded: Raster) => {
    using raster = decoded;
    const layout = raster.layout();
    return new core.Raster(layout, raster.rows(0, layout.size.height), raster.metadata());
  };
  return {
    summary: () => decoder.summary(),
    still: () => copyToCore(decoder.still()),
    next: () => copyToCore(decoder.next()),
    milliseconds: () => decoder.milliseconds(),
    // The module's whole heap is collected with it.
    [Symbol.dispose]() {},
  };
};

export const homeOf = (format: string) =>
  format === "rgba" || formats[format as FormatName].isInCore ? "core" : "module";

export async function loadDecoder(format: string): Promise<void> {
  if (homeOf(format) === "module") await loadModule(`${format}-decoder`);
}

export const openDecoder: Open = (core, file, format) => {
  if (homeOf(format) === "core") return new core.Decoder(file);
  return openInModule(core, file, format);
};

/** Bare 8-bit RGBA. */
export function pixelDecoder(core: Core, rgba: Uint8Array, size: Size, isDisplayP3 = false): FileDecoder {
  const metadata = {
    profile: NOTHING,
    exif: NOTHING,
    xmp: NOTHING,
    palette: NOTHING,
    model: RGB,
    colourChunks: Object.fromEntries(isDisplayP3 ? [["cICP", DISPLAY_P3_CODES]] : []),
    resolution: undefined,
  };
  const still = () => new core.Raster({ size, channels: 4, depth: 8 }, rgba, metadata);
  const summary = {
    size,
    frames: 1,
    hasOwnStill: false,
    paged: false,
    plays: 0,
    lossy: false,
    jpegQuality: 0,
    resolution: undefined,
  };
  return { summary: () => summary, still, next: still, milliseconds: () => 0, [Symbol.dispose]() {} };
}
