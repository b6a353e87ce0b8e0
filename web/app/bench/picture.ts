/** The picture that is timed, and its size. */

import type { ModelName, Pixels, Size } from "kakudai";

/** Few, so that the figures of two devices are often for the same picture. */
const SIZES: Size[] = [48, 96, 128, 192, 256, 384, 512, 768, 1024].map((width) => ({
  width,
  height: (width * 3) / 4,
}));
export const SMALLEST = SIZES[0]!;

/** These blend their tiles on some back end, so results may rightly differ once a picture needs several. */
const BLENDS_TILES = /^(swin|realesrgan)-/;
const ONE_TILE_WIDTH = 192;

export const area = ({ width, height }: Size) => width * height;

/** The largest size above `size` with at most `growth` times its area, if there is one. */
export function largerSize(size: Size, growth: number, model: ModelName): Size | undefined {
  return SIZES.filter(({ width }) => width > size.width)
    .filter(({ width }) => width <= ONE_TILE_WIDTH || !BLENDS_TILES.test(model))
    .findLast((larger) => area(larger) <= growth * area(size));
}

/** Waves with hard edges across them. No area is flat, since the CPU would copy that and not compute it. */
export function drawPicture({ width, height }: Size): Pixels {
  const data = new Uint8ClampedArray(4 * width * height).fill(255);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const base = Math.sin(Math.hypot(x + 20, 2 * y) / 7) > 0 ? 160 : 90;
      for (let channel = 0; channel < 3; channel++) {
        const wave = Math.sin(x / (5 + channel) + channel) + Math.cos(y / (8 - channel));
        data[4 * (y * width + x) + channel] = base + 30 * wave;
      }
    }
  }
  return { width, height, data };
}
