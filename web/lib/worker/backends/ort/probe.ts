/** Finds out how to cut tiles for a network that is only known by running it. */

import { hasCode, KakudaiError } from "../../../api/errors.ts";
import type { Size } from "../../../api/types.ts";
import type { Geometry, OnnxDescription } from "../../core/core.ts";
import { LEVELS, type Planes, testTile } from "../planes.ts";

export type RunTile = (tile: Planes) => Promise<Planes>;

/** Most networks take the first. The others are sizes that exports fix without saying so. */
const FIRST_SIDES = [64, 96, 128, 192, 256];
/** Periods of legal sizes: of halved maps, and of attention windows of 6, 7, 8, 12 and 16 on them. */
const STEPS = [8, 16, 24, 32, 48, 56, 64];
const MAX_SCALE = 16;
const MAX_EXACT_CONTEXT = 32;
const BLENDED_CONTEXT = 8;
const BLENDED_OVERLAP = 16;
/** Two tiles that differ by less than this many levels have no seam between them. */
const SAME_LEVELS = 0.25;

/** An output's side is (the input's − 2 × crop) × scale. */
interface Fit {
  scale: number;
  crop: number;
}

/** The sizes that a network takes: `size`, and unless it is fixed, those that differ from it by steps. */
interface Sizes {
  size: Size;
  step: number;
  isFixed: boolean;
  fits: Fit[];
}

interface Trial {
  size: Size;
  output: Planes;
}

function refusal(reason: string): KakudaiError {
  return new KakudaiError("unsupported-model", reason);
}

function square(side: number): Size {
  return { width: side, height: side };
}

function explains({ scale, crop }: Fit, { size, output }: Trial): boolean {
  return (
    output.width === (size.width - 2 * crop) * scale && output.height === (size.height - 2 * crop) * scale
  );
}

/** One size leaves it open: 192 pixels from 64 are 3×, or 4× with a crop of 8. */
function possibleFits(trial: Trial): Fit[] {
  const { size, output } = trial;
  return Array.from({ length: MAX_SCALE }, (_, index) => index + 1)
    .map((scale) => ({ scale, crop: (size.width - output.width / scale) / 2 }))
    .filter((fit) => Number.isInteger(fit.crop) && fit.crop >= 0 && explains(fit, trial));
}

/** Gives the error where the network rejects the size. Other failures end the probing. */
async function tryRun(run: RunTile, channels: number, size: Size): Promise<Trial | KakudaiError> {
  try {
    return { size, output: await run(testTile(channels, size)) };
  } catch (error) {
    if (hasCode(error, "backend-failed")) return error;
    throw error;
  }
}

async function firstTrial(run: RunTile, { channels, height, width }: OnnxDescription) {
  const sizes =
    height || width ? [{ width: width || height, height: height || width }] : FIRST_SIDES.map(square);
  let failure: KakudaiError | undefined;
  for (const size of sizes) {
    for (const count of channels ? [Math.min(channels, 3)] : [3, 1]) {
      const trial = await tryRun(run, count, size);
      if (!(trial instanceof KakudaiError)) return { ...trial, channels: count };
      failure ??= trial;
    }
  }
  throw refusal(`it failed on every test picture. ${failure?.message}`);
}

/** Finds the step between legal sizes, such that the smallest tile and an oblong one work too. */
async function findOpenSizes(run: RunTile, channels: number, first: Trial): Promise<Sizes | undefined> {
  const { size } = first;
  const holds = (fit: Fit, trial: Trial | KakudaiError) =>
    !(trial instanceof KakudaiError) && explains(fit, trial);
  for (const step of STEPS) {
    const larger = await tryRun(run, channels, { width: size.width + step, height: size.height + 2 * step });
    const fit = possibleFits(first).find((tried) => holds(tried, larger));
    if (!fit) continue;
    const smallest = await tryRun(run, channels, square(step + 2 * alignedContext(size, step, fit.crop)!));
    if (holds(fit, smallest)) return { size, step, isFixed: false, fits: [fit] };
  }
  return undefined;
}

/** The least context from `least` on that leaves whole steps of a tile of this size, if any does. */
function alignedContext({ width, height }: Size, step: number, least: number): number | undefined {
  return Array.from({ length: step }, (_, index) => least + index).find(
    (context) => (width - 2 * context) % step === 0 && (height - 2 * context) % step === 0,
  );
}

function fixedSizes(trial: Trial): Sizes {
  const { size } = trial;
  const side = Math.min(size.width, size.height);
  const step =
    [8, 4, 2].find((tried) => 4 * tried <= side && alignedContext(size, tried, 0) !== undefined) ?? 1;
  return { size, step, isFixed: true, fits: possibleFits(trial).filter(({ crop }) => 3 * crop <= side) };
}

/** Compares two outputs for one picture, the second cut `shift` output pixels further right and down. */
function compareShifted(first: Planes, second: Planes, shift: number) {
  const { channels, height, width } = first;
  let total = 0;
  /** How far from the tiles' borders they still differ, in output pixels. */
  let reach = 0;
  for (let row = 0; row < channels * height; row++) {
    const y = row % height;
    for (let x = shift; y >= shift && x < width; x++) {
      const index = row * width + x;
      const levels = LEVELS * Math.abs(first.values[index]! - second.values[index - shift * (width + 1)]!);
      total += levels;
      if (levels > SAME_LEVELS)
        reach = Math.max(reach, 1 + Math.min(x - shift, y - shift, width - 1 - x, height - 1 - y));
    }
  }
  const shared = Math.min(width, height) - shift;
  return { mean: total / ((width - shift) * (height - shift)), reach: 2 * reach < shared ? reach : Infinity };
}

/** Makes the part that only this tile has very different, so that whatever depends on it shows. */
function whitenFarBorders(tile: Planes, pixels: number): Planes {
  const { width, height } = tile;
  const isFar = (index: number) =>
    index % width >= width - pixels || Math.floor(index / width) % height >= height - pixels;
  return { ...tile, values: tile.values.map((value, index) => (isFar(index) ? 1 : value)) };
}

/** Runs two overlapping tiles. Where they agree tells the context, and which scale lines them up. */
async function compareTiles(run: RunTile, channels: number, { size, step, isFixed, fits }: Sizes) {
  const spare = 2 * MAX_EXACT_CONTEXT + 2 * step + 8 - size.width;
  const tile = isFixed ? size : square(size.width + Math.max(0, Math.ceil(spare / step)) * step);
  const first = await run(testTile(channels, tile));
  const second = await run(whitenFarBorders(testTile(channels, tile, step), step));
  if (!first.values.every(Number.isFinite)) throw refusal("its output holds values that are not numbers");
  const [best] = fits
    .map((fit) => ({ ...fit, ...compareShifted(first, second, step * fit.scale) }))
    .sort((one, other) => one.mean - other.mean);
  // 96 pixels from 64 may also be a scale of 1.5 with no crop, which tiles cannot follow.
  const fractional = compareShifted(first, second, Math.round((step * first.width) / tile.width));
  if (best && best.mean <= 2 * fractional.mean) return best;
  const turned = `it turns ${tile.width}×${tile.height} pixels into ${first.width}×${first.height}`;
  throw refusal(`${turned}, which is not a whole scale from 1 to ${MAX_SCALE}`);
}

export async function probeGeometry(run: RunTile, description: OnnxDescription): Promise<Geometry> {
  const { channels, ...first } = await firstTrial(run, description);
  const { size, output } = first;
  if (output.channels !== channels) throw refusal(`it turns ${channels} channels into ${output.channels}`);
  const declaresSize = description.height > 0 || description.width > 0;
  const sizes = (declaresSize ? undefined : await findOpenSizes(run, channels, first)) ?? fixedSizes(first);

  const { scale, crop, reach } = await compareTiles(run, channels, sizes);
  const side = sizes.isFixed ? Math.min(size.width, size.height) : Infinity;
  const needed = crop + Math.ceil(reach / scale);
  const isLocal = needed <= Math.max(crop, Math.min(MAX_EXACT_CONTEXT, side / 4));
  const least = isLocal ? needed : Math.max(crop, Math.min(BLENDED_CONTEXT, Math.floor(side / 8)));
  const context = alignedContext(size, sizes.step, least)!;
  return {
    scale,
    context,
    margin: context - crop,
    multiple: sizes.step,
    overlap: isLocal ? 0 : Math.min(BLENDED_OVERLAP, Math.floor((side - 2 * context) / 4)),
    fixed: sizes.isFixed ? size : square(0),
    channels,
    stopsAtEdges: false,
    padsItself: false,
    filling: "repeated",
    isIndivisible: false,
    gateChannels: 0,
    bytesPerPixel: 0,
  };
}
