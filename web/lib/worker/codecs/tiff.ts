/** Decodes a TIFF's first page with geotiff, which gives stored numbers and leaves their meaning to us. */

import type * as geotiff from "geotiff";
import { KakudaiError } from "../../api/errors.ts";
import { importAsset } from "../assets.ts";
import type { Codec, Samples } from "./codec.ts";
import { describeColours, toSamples } from "./tiff-colours.ts";
import type * as tiffDecoder from "./tiff-decoder.ts";

/** None, LZW, JPEG, Deflate (which has two numbers) and PackBits. */
const COMPRESSIONS = [1, 5, 7, 8, 32946, 32773];
const FAX_COMPRESSIONS = [2, 3, 4];
const HORIZONTAL_PREDICTOR = 2;
const UNSIGNED_INTEGERS = 1;

type Raster = Uint8Array | Uint16Array;

function unsupported(what: string): KakudaiError {
  return new KakudaiError(
    "unsupported-format",
    `TIFF with ${what} is not supported. Save the picture as PNG first.`,
  );
}

function checkStorage(image: geotiff.GeoTIFFImage): void {
  const compression = image.fileDirectory.getValue("Compression") ?? 1;
  if (FAX_COMPRESSIONS.includes(compression)) throw unsupported("CCITT fax compression");
  if (!COMPRESSIONS.includes(compression)) throw unsupported(`compression method ${compression}`);
  if (image.getSampleFormat() !== UNSIGNED_INTEGERS || image.getBitsPerSample() > 16) {
    throw unsupported("floating-point, signed or 32-bit samples");
  }
}

/** Turns each row of each tile from differences back into values. */
function undoPredictor(raster: Raster, image: geotiff.GeoTIFFImage): void {
  const step = image.getSamplesPerPixel();
  const rowLength = image.getWidth() * step;
  const tileLength = image.getTileWidth() * step;
  for (let row = 0; row < raster.length; row += rowLength) {
    for (let start = row; start < row + rowLength; start += tileLength) {
      const end = Math.min(start + tileLength, row + rowLength);
      for (let at = start + step; at < end; at++) raster[at]! += raster[at - step]!;
    }
  }
}

async function readRaster(library: typeof tiffDecoder, image: geotiff.GeoTIFFImage): Promise<Raster> {
  // geotiff's own predictor garbles big-endian 16-bit samples, so its decoders are told that there is none.
  const pool: Pick<geotiff.Pool, "bindParameters"> = {
    bindParameters(compression, parameters) {
      const decoder = library.getDecoder(compression, { ...parameters, predictor: 1 });
      return { decode: async (block) => (await decoder).decode(block) };
    },
  };
  const raster = (await image.readRasters({ interleave: true, pool: pool as geotiff.Pool })) as Raster;
  if ((await image.fileDirectory.loadValue("Predictor")) === HORIZONTAL_PREDICTOR)
    undoPredictor(raster, image);
  return raster;
}

async function decode(file: Uint8Array<ArrayBuffer>): Promise<Samples> {
  const library = await importAsset<typeof tiffDecoder>("tiff-decoder.js");
  const pages = await library.fromArrayBuffer(file.buffer);
  // Tables that it loads lazily are read as little-endian, whatever the file is.
  pages.parser.eager = true;
  const image = await pages.getImage();
  checkStorage(image);
  const colours = await describeColours(image);
  if (!colours) throw unsupported("this colour model");
  return toSamples(await readRaster(library, image), image, colours);
}

export const tiff: Codec = { decode };
