/** Keeps colours right in a result's format, with the module of wasm/image/colour/on_demand/. */

import { hasCode } from "../../api/errors.ts";
import type { Notice, OutputFormat } from "../../api/types.ts";
import type { Core, Metadata, Picture, Raster, SampleLayout } from "../core/core.ts";
import { startModule } from "../core/modules.ts";

/** As wasm/bindings/on_demand/colour_module.cpp binds them. */
interface SrgbConverter extends Disposable {
  conversion(): number;
  resultChannels(): number;
  convert(samples: Uint8Array): Uint8Array<ArrayBuffer>;
}
interface ColourModule {
  SrgbConverter: new (layout: SampleLayout, metadata: Metadata) => SrgbConverter;
  makeProfile(metadata: Metadata): Uint8Array;
}

/** In the order of the C++ enums `ColourStep` and `Conversion`. */
const STEPS = ["none", "make-profile", "convert"] as const;
const CONVERSIONS = ["none", "model", "inks-without-profile", "colour-space", "tone-map"] as const;

export type ColourStep = (typeof STEPS)[number];

const NOTICES: Partial<Record<(typeof CONVERSIONS)[number], Notice>> = {
  "inks-without-profile": {
    code: "cmyk",
    message: "The CMYK picture has no usable profile, so it was converted as for a usual press.",
  },
  "colour-space": {
    code: "colour-space-dropped",
    message: "The result's format cannot hold the picture's colour space, so it was converted to sRGB.",
  },
  "tone-map": {
    code: "tone-mapped",
    message: "The result's format cannot hold HDR, so the picture was tone-mapped. PNG and AVIF keep HDR.",
  },
};

/** A band of rows is converted at a time, which keeps the module's heap small and lets a job be cancelled. */
const BAND_PIXELS = 1 << 17;

export interface AdaptedPicture {
  picture: Picture;
  /** What the user should know of its conversion. */
  notices: Notice[];
}

/** Makes pictures of one file's rasters, for one format of result. */
export class ColourAdapter {
  readonly makesGrey: boolean;
  readonly #core: Core;
  readonly #sourceFormat: string;
  readonly #format: OutputFormat | "rgba";
  readonly #pause: (() => Promise<void>) | undefined;
  #module: Promise<ColourModule> | undefined;

  /** `pause` runs between the parts of long work, and may throw to end it. The format "grey" is the brightness in sRGB. */
  constructor(
    core: Core,
    sourceFormat: string,
    format: OutputFormat | "rgba" | "grey",
    pause?: () => Promise<void>,
  ) {
    this.#pause = pause;
    this.#core = core;
    this.#sourceFormat = sourceFormat;
    this.makesGrey = format === "grey";
    this.#format = format === "grey" ? "rgba" : format;
  }

  stepFor(metadata: Metadata): ColourStep {
    return STEPS[this.#core.colourStep(metadata, this.#format, this.#format === this.#sourceFormat)]!;
  }

  /** Frees the raster. */
  async toPicture(decoded: Raster): Promise<AdaptedPicture> {
    const adapted = await this.#adapt(decoded);
    if (this.makesGrey) adapted.picture.dropColour();
    return adapted;
  }

  async #adapt(decoded: Raster): Promise<AdaptedPicture> {
    using raster = decoded;
    const metadata = raster.metadata();
    const step = this.stepFor(metadata);
    if (step === "convert") return await this.#convert(raster, metadata);
    if (step === "make-profile") raster.setProfile((await this.#load()).makeProfile(metadata));
    return { picture: new this.#core.Picture(raster), notices: [] };
  }

  #load(): Promise<ColourModule> {
    this.#module ??= startModule<ColourModule>("colour");
    return this.#module;
  }

  async #convert(raster: Raster, metadata: Metadata): Promise<AdaptedPicture> {
    const layout = raster.layout();
    const { width, height } = layout.size;
    using converter = new (await this.#load()).SrgbConverter(layout, metadata);
    const channels = converter.resultChannels();
    const rowBytes = (width * channels * layout.depth) / 8;
    const samples = new Uint8Array(rowBytes * height);
    const bandRows = Math.ceil(BAND_PIXELS / width);
    for (let y = 0; y < height; y += bandRows) {
      samples.set(converter.convert(raster.rows(y, Math.min(bandRows, height - y))), y * rowBytes);
      await this.#pause?.();
    }
    const notice = NOTICES[CONVERSIONS[converter.conversion()]!];
    raster.replaceWithSrgb(channels, samples);
    return { picture: new this.#core.Picture(raster), notices: notice ? [notice] : [] };
  }
}

export type RgbaConversion = (rgba: Uint8Array<ArrayBuffer>) => Uint8Array<ArrayBuffer>;

/** To sRGB, for the tiles that show a job's progress. They are no reason to fail a job that is offline. */
export async function conversionOfRgba(core: Core, metadata: Metadata): Promise<RgbaConversion> {
  const unchanged: RgbaConversion = (rgba) => rgba;
  if (STEPS[core.colourStep(metadata, "rgba", false)] === "none") return unchanged;
  try {
    const layout = { size: { width: 0, height: 0 }, channels: 4, depth: 8 };
    const converter = new (await startModule<ColourModule>("colour")).SrgbConverter(layout, metadata);
    return CONVERSIONS[converter.conversion()] === "none" ? unchanged : (rgba) => converter.convert(rgba);
  } catch (error) {
    if (hasCode(error, "load-failed")) return unchanged;
    throw error;
  }
}
