/** What a TIFF's stored numbers mean. */

import type { GeoTIFFImage } from "geotiff";
import type { Samples } from "./codec.ts";

const JPEG_COMPRESSION = 7;
const PREMULTIPLIED_ALPHA = 1;
const STRAIGHT_ALPHA = 2;

interface ColourModel {
  /** How many samples of a stored pixel give its colour. */
  stored: number;
  channels: 1 | 3;
  /** One channel, from 0 to 1, of a pixel whose samples are from 0 to 1. */
  read(pixel: Float64Array, channel: number): number;
}

const asStored: ColourModel["read"] = (pixel, channel) => pixel[channel]!;

const fromInks: ColourModel["read"] = (pixel, channel) => (1 - pixel[channel]!) * (1 - pixel[3]!);

const fromYCbCr: ColourModel["read"] = (pixel, channel) => {
  const blue = 1.772 * (pixel[1]! - 128 / 255);
  const red = 1.402 * (pixel[2]! - 128 / 255);
  const green = -(0.299 * red + 0.114 * blue) / 0.587;
  return pixel[0]! + (channel === 0 ? red : channel === 1 ? green : blue);
};

function fromPalette(palette: ArrayLike<number>): ColourModel["read"] {
  const entries = palette.length / 3;
  // Writers fill the low byte in different ways.
  return (pixel, channel) => (palette[channel * entries + Math.round(pixel[0]! * (entries - 1))]! >> 8) / 255;
}

/** Gives nothing for a model that is not supported, such as Lab. */
export async function describeColours({
  fileDirectory: tags,
}: GeoTIFFImage): Promise<ColourModel | undefined> {
  const palette = await tags.loadValue("ColorMap");
  const isJpeg = tags.getValue("Compression") === JPEG_COMPRESSION;
  const models: Record<number, ColourModel | undefined> = {
    0: { stored: 1, channels: 1, read: (pixel) => 1 - pixel[0]! },
    1: { stored: 1, channels: 1, read: asStored },
    2: { stored: 3, channels: 3, read: asStored },
    3: palette && { stored: 1, channels: 3, read: fromPalette(palette) },
    5: { stored: 4, channels: 3, read: fromInks },
    6: isJpeg ? { stored: 3, channels: 3, read: fromYCbCr } : undefined,
  };
  return models[tags.getValue("PhotometricInterpretation") ?? 1];
}

/** Grey or RGB at 8 or 16 bits, with straight alpha if the file has any. */
export function toSamples(
  raster: Uint8Array | Uint16Array,
  image: GeoTIFFImage,
  model: ColourModel,
): Samples {
  const size = { width: image.getWidth(), height: image.getHeight() };
  const step = image.getSamplesPerPixel();
  if (step < model.stored) throw new Error("it has too few samples for its colour model");
  // An extra channel that is declared as neither kind of alpha is something else, such as a saved selection.
  const extra = image.fileDirectory.getValue("ExtraSamples")?.[0] ?? STRAIGHT_ALPHA;
  const hasAlpha = step > model.stored && (extra === STRAIGHT_ALPHA || extra === PREMULTIPLIED_ALPHA);
  const channels = model.channels + (hasAlpha ? 1 : 0);
  const length = size.width * size.height * channels;
  const data = raster instanceof Uint16Array ? new Uint16Array(length) : new Uint8Array(length);
  const storedFull = 2 ** image.getBitsPerSample() - 1;
  const full = 256 ** data.BYTES_PER_ELEMENT - 1;

  const pixel = new Float64Array(step);
  for (let from = 0, to = 0; to < length; ) {
    for (let index = 0; index < step; index++) pixel[index] = raster[from++]! / storedFull;
    const alpha = hasAlpha ? pixel[model.stored]! : 1;
    const gain = extra === PREMULTIPLIED_ALPHA && alpha > 0 ? full / alpha : full;
    for (let channel = 0; channel < model.channels; channel++) {
      data[to++] = Math.min(Math.max(model.read(pixel, channel) * gain + 0.5, 0), full);
    }
    if (hasAlpha) data[to++] = alpha * full + 0.5;
  }
  return { size, channels, data };
}
