import type { Geometry } from "../../core/core.ts";
import { inputSize } from "../backend.ts";
import { type Planes, testTile } from "../planes.ts";

/** With rounding, a picture then stays within 1 level. */
export const INTEGER_LEVELS = 0.4;
const TRIAL_SIDE = 32;
const SPOT_SIDE = 4;

/** Waves above, and below them spots of black, white and the pure colours, which drive a network hardest. */
export function trialTile(geometry: Geometry): Planes {
  const tile = testTile(geometry.channels, inputSize(geometry, TRIAL_SIDE));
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
