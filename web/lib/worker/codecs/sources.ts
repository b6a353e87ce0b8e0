/** The decoder for each format, wherever it lives. */

import type { Size } from "../../api/types.ts";
import type { Core, Raster } from "../core/core.ts";
import { type DecoderModule, loadModule, type Source, startModule } from "./modules.ts";

type Open = (core: Core, file: Uint8Array, format: string) => Source | Promise<Source>;

const NOTHING = new Uint8Array();
/** As `ColourModel` numbers it. */
const RGB = 0;
const DISPLAY_P3_CODES = Uint8Array.of(12, 13, 0, 1);

const openInModule: Open = async (core, file, format) => {
  const decoder = new (await startModule<DecoderModule>(`${format}-decoder`)).Decoder(file);
  const adopt = (raster: Raster) => {
    const layout = raster.layout();
    const [samples, metadata] = [raster.rows(0, layout.size.height), raster.metadata()];
    raster.delete();
    return new core.Raster(layout, samples, metadata);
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

export async function loadDecoder(format: string): Promise<void> {
  if (homeOf(format) === "module") await loadModule(`${format}-decoder`);
}

export const openSource: Open = (core, file, format) => {
  if (homeOf(format) === "core") return new core.Decoder(file);
  return openInModule(core, file, format);
};

/** Bare 8-bit RGBA. */
export function pixelSource(core: Core, rgba: Uint8Array, size: Size, isDisplayP3 = false): Source {
  const metadata = {
    profile: NOTHING,
    exif: NOTHING,
    xmp: NOTHING,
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
  return { summary: () => summary, still, next: still, milliseconds: () => 0, delete() {} };
}
