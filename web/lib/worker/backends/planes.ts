import type { Size } from "../../api/types.ts";
import type { Geometry } from "../core/core.ts";
import { inputSize } from "./backend.ts";

/** One tile's tensor: [channels][height][width]. */
export interface Planes extends Size {
  channels: number;
  values: Float32Array;
}

/** Samples run from 0 to 1, and 8-bit pictures have this many steps between. */
export const LEVELS = 255;

/**
 * Soft waves crossed by hard stripes, never repeating, with `shift` pixels left out at the top and the left.
 * It stays near what networks are trained on: they answer noise with values that say little about them.
 */
export function testTile(channels: number, { width, height }: Size, shift = 0): Planes {
  const values = Float32Array.from({ length: channels * height * width }, (_, index) => {
    const x = (index % width) + shift;
    const y = (Math.floor(index / width) % height) + shift;
    const channel = Math.floor(index / (width * height));
    const stripe = Math.sin((x * x) / 170 + y / 2.3) > 0.4 ? 0.15 : -0.1;
    return 0.5 + stripe + 0.25 * Math.sin(x / 7 + (y * y) / 410 + 2 * channel);
  });
  return { channels, width, height, values };
}

const SPOT_SIDE = 4;

/** Waves above, and below them spots of black, white and the pure colours, which drive a network hardest. */
export function trialTile(geometry: Geometry, side = 32): Planes {
  const tile = testTile(geometry.channels, inputSize(geometry, side));
  const { width, height } = tile;
  const values = tile.values.map((value, index) => {
    const [x, y, channel] = [
      index % width,
      Math.floor(index / width) % height,
      Math.floor(index / (width * height)),
    ];
    const spot = Math.floor(x / SPOT_SIDE) + 3 * Math.floor(y / SPOT_SIDE);
    return 2 * y < height ? value : (spot >> channel) & 1;
  });
  return { ...tile, values };
}

/** Thin black lines on white. cunet strays furthest there when its numbers are rounded. */
export function inkTile(channels: number, { width, height }: Size): Planes {
  const values = Float32Array.from({ length: channels * height * width }, (_, index) => {
    const [x, y] = [index % width, Math.floor(index / width) % height];
    return Math.min(5 * Math.abs(Math.sin((x * x) / 300 + y / 5 + (x * y) / 400)), 1);
  });
  return { channels, width, height, values };
}

/** In levels. It is NaN if either holds one. */
export function largestDifference(first: Float32Array, second: Float32Array): number {
  return (
    LEVELS * first.reduce((largest, value, index) => Math.max(largest, Math.abs(value - second[index]!)), 0)
  );
}
