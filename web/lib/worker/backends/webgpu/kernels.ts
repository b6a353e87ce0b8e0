/** How the shaders divide a dispatch among threads. */

import type { GpuDispatch, GpuKernel } from "../../core/core.ts";
import type { Command, PipelineSpec } from "./device.ts";

/**
 * What one thread of a convolution computes, under the names that profiles store. A larger block loads less for each
 * multiply-add, but takes `4 * rows * slices` registers, and GPUs differ in how many they can spare.
 */
export const BLOCKS = {
  "4x16": { rows: 4, slices: 4 },
  "4x8": { rows: 4, slices: 2 },
  "8x8": { rows: 8, slices: 2 },
  "8x16": { rows: 8, slices: 4 },
};

export type BlockName = keyof typeof BLOCKS;

export const BLOCK_NAMES = Object.keys(BLOCKS) as BlockName[];

/** A stored name may come from a release with other blocks. */
export function blockNamed(name: string | undefined): BlockName {
  return BLOCK_NAMES.find((known) => known === name) ?? BLOCK_NAMES[0]!;
}

export interface Variant {
  float16: boolean;
  block: BlockName;
}

/** THREADS in maps.wgsl. */
const THREADS = 64;

/** The share of a dispatch that one workgroup takes: so many places, each of so many rows and slices. */
function shareOf({ name, slices }: GpuKernel, blockName: BlockName) {
  if (name !== "convolve") return { places: name === "windowAttention" ? 1 : THREADS, rows: 1, slices: 1 };
  const block = BLOCKS[blockName];
  return { places: THREADS, rows: block.rows, slices: Math.ceil(slices / Math.ceil(slices / block.slices)) };
}

export function pipelineOf(kernel: GpuKernel, { float16, block }: Variant): PipelineSpec {
  const { rows, slices } = shareOf(kernel, block);
  const constants = {
    TAPS: kernel.taps,
    STRIDE: kernel.stride,
    PADDING: kernel.padding,
    ROWS: rows,
    SLICES: slices,
  };
  return { float16, entryPoint: kernel.name, constants: kernel.name === "convolve" ? constants : {} };
}

export function groupsOf(kernel: GpuKernel, block: BlockName, dispatch: GpuDispatch): Command["groups"] {
  const { places, rows, slices } = shareOf(kernel, block);
  const { width, height } = dispatch.extent;
  return [
    Math.ceil(dispatch.slices / slices),
    Math.ceil((width * Math.ceil(height / rows)) / places),
    dispatch.images,
  ];
}

/** The vectors that a convolution's thread loads for one column of taps, against its multiply-adds. */
export function multiplyAddsPerLoad(kernel: GpuKernel, block: BlockName): number {
  const { rows, slices } = shareOf(kernel, block);
  const { taps, stride } = kernel;
  const pixels = stride === 1 ? rows + taps - 1 : rows * taps;
  return (16 * rows * slices * taps) / (pixels + 4 * slices * taps);
}
