// Makes, reads and compares pictures with sharp (libvips), which shares no code with the product.
import sharp, { type Sharp } from "sharp";

/** Interleaved 8-bit samples. */
export interface Pixels {
  width: number;
  height: number;
  channels: 1 | 2 | 3 | 4;
  data: Uint8Array;
}

/** The stored samples of a file as RGB or RGBA, with no profile or orientation applied. */
export async function decode(file: Blob | Uint8Array | string): Promise<Pixels> {
  const input = file instanceof Blob ? new Uint8Array(await file.arrayBuffer()) : file;
  const { data, info } = await sharp(input, { ignoreIcc: true, limitInputPixels: false })
    .raw()
    .toBuffer({ resolveWithObject: true });
  return { width: info.width, height: info.height, channels: info.channels, data: new Uint8Array(data) };
}

/** Draws a picture. `colour` returns 1 to 4 samples for each pixel. */
export function draw(width: number, height: number, colour: (x: number, y: number) => number[]): Pixels {
  const channels = colour(0, 0).length as Pixels["channels"];
  const data = new Uint8Array(width * height * channels);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) data.set(colour(x, y), (y * width + x) * channels);
  }
  return { width, height, channels, data };
}

/** Gradients crossed by hard diagonal lines, so that any shift or flip shows. */
export const pattern = (width: number, height: number) =>
  draw(width, height, (x, y) =>
    (x + 2 * y) % 13 < 2 ? [20, 20, 60] : [(255 * x) / width, (255 * y) / height, 180],
  );

/** For any format: `await toSharp(pixels).jpeg().toBuffer()`. */
export function toSharp({ data, ...raw }: Pixels): Sharp {
  const image = sharp(data, { raw });
  return raw.channels < 3 ? image.toColourspace("b-w") : image;
}

export const encodePng = async (pixels: Pixels) => new Uint8Array(await toSharp(pixels).png().toBuffer());

export function pixelAt({ width, channels, data }: Pixels, x: number, y: number): number[] {
  const start = (y * width + x) * channels;
  return [...data.subarray(start, start + channels)];
}

export const crop = (pixels: Pixels, left: number, top: number, width: number, height: number) =>
  draw(width, height, (x, y) => pixelAt(pixels, left + x, top + y));

function differences(a: Pixels, b: Pixels): Uint8Array {
  const [shapeA, shapeB] = [a, b].map(({ width, height, channels }) => `${width}×${height}×${channels}`);
  if (shapeA !== shapeB) throw new Error(`Cannot compare ${shapeA} samples with ${shapeB}`);
  return a.data.map((sample, index) => Math.abs(sample - b.data[index]!));
}

/** In levels. Throws if the shapes differ. */
export const maxDifference = (a: Pixels, b: Pixels) => differences(a, b).reduce((x, y) => Math.max(x, y), 0);

/** In dB, over all channels. */
export function psnr(a: Pixels, b: Pixels): number {
  const squares = differences(a, b).reduce((sum, difference) => sum + difference ** 2, 0);
  return 10 * Math.log10((255 ** 2 * a.data.length) / squares);
}

/** As RGBA, with black under clear pixels, whose colour is nobody's business. */
export function visible(pixels: Pixels): Pixels {
  const { width, height, channels } = pixels;
  const data = new Uint8Array(4 * width * height);
  for (let at = 0; at < width * height; at++) {
    const alpha = channels % 2 === 0 ? pixels.data[(at + 1) * channels - 1]! : 255;
    for (let channel = 0; alpha > 0 && channel < 3; channel++)
      data[4 * at + channel] = pixels.data[at * channels + (channels < 3 ? 0 : channel)]!;
    data[4 * at + 3] = alpha;
  }
  return { width, height, channels: 4, data };
}

/** Thin lines on white, on which rounding harms networks most. */
export const inkLines = (width: number, height: number) =>
  draw(width, height, (x, y) =>
    Array(3).fill(Math.min(255, 900 * Math.abs(Math.sin((x * y) / 170 + x / 9))) | 0),
  );
