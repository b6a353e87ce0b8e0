/** The ways in which the shaders can run a kernel, and how each divides a dispatch among threads. */

import type { GpuAllowance, GpuDispatch, GpuKernel } from "../../core/core.ts";
import type { RunnerOptions, Tuning } from "../backend.ts";
import type { Command, PipelineSpec } from "./device.ts";

interface Candidate {
  /** What one thread computes. A larger block loads less for each multiply-add, but takes `4 * rows * slices` registers. */
  rows: number;
  slices: number;
  /** How threads share what they load, if they do. */
  sharing?: "workgroup" | "subgroup";
}

/** The ways to run a filter or a linear layer, under the names that profiles store. The first is the default. */
export const CANDIDATES: Record<string, Candidate> = {
  "4x16": { rows: 4, slices: 4 },
  "4x8": { rows: 4, slices: 2 },
  "8x8": { rows: 8, slices: 2 },
  "8x16": { rows: 8, slices: 4 },
  tiled: { rows: 4, slices: 4, sharing: "workgroup" },
  subgroup: { rows: 8, slices: 2, sharing: "subgroup" },
};

/** In float16 a thread keeps short sums beside its totals, which leaves no registers for the largest block. A short sum of
 * "tiled" would run through several barriers. */
export const FLOAT16_CANDIDATES = ["4x16", "4x8", "8x8"];

/** How a network runs. */
export type Variant = Pick<RunnerOptions, "float16" | "float16Sections" | "tuning">;

/** THREADS in maps.wgsl, TEAM in convolution.wgsl and WINDOWS in window_attention.wgsl. */
const THREADS = 64;
const TEAM = 16;
const WINDOWS = 5;

/** Whether a section's layers of this kernel multiply in float16. */
export function multipliesHalves({ kind }: GpuKernel, section: number, variant: Variant): boolean {
  return !!variant.tuning?.float16[kind] && (((variant.float16Sections ?? 0) >> section) & 1) === 1;
}

/** What the core must know of a variant. A wide filter that multiplies in float16 runs directly. */
export function allowanceOf(variant: Variant): Omit<GpuAllowance, "capacity" | "haloOwner"> {
  const { float16, float16Sections = 0, tuning } = variant;
  const direct = tuning?.float16.wide ? float16Sections : 0;
  return {
    valueBytes: float16 ? 2 : 4,
    float16Sections,
    winogradSections: tuning?.float32.winograd ? ~direct : 0,
  };
}

function candidateOf({ kind }: GpuKernel, tuning: Tuning | undefined, inHalves: boolean): Candidate {
  return CANDIDATES[tuning?.[inHalves ? "float16" : "float32"][kind] ?? ""] ?? Object.values(CANDIDATES)[0]!;
}

/** One compiled form of a kernel, and the share of a dispatch that one of its workgroups takes. */
export interface KernelForm {
  spec: PipelineSpec;
  share: { places: number; rows: number; slices: number };
}

export function formOf(
  kernel: GpuKernel,
  { float16 = false, tuning }: Variant,
  inHalves: boolean,
): KernelForm {
  const { name, kind } = kernel;
  const shader = { float16Maps: float16, float16Products: inHalves, subgroups: false };
  const reading = { PADDING: kernel.padding, IS_PADDED: Number(kernel.isPadded) };
  if (name !== "convolve") {
    return {
      spec: { shader, entryPoint: name, constants: kernel.taps > 0 ? reading : {} },
      share: { places: name === "windowAttention" ? WINDOWS : THREADS, rows: 1, slices: 1 },
    };
  }
  const { rows, slices: most, sharing } = candidateOf(kernel, tuning, inHalves);
  const teams = sharing === "workgroup" ? THREADS / TEAM : 1;
  // As few workgroups as will do, with the slices spread evenly over them.
  const slices = Math.ceil(kernel.slices / teams / Math.ceil(kernel.slices / teams / most));
  return {
    spec: {
      shader: { ...shader, subgroups: sharing === "subgroup" },
      entryPoint: sharing === "workgroup" ? "convolveTiled" : name,
      constants: {
        ...reading,
        TAPS: kernel.taps,
        STRIDE: kernel.stride,
        SCALES: Number(kernel.scales),
        IN_SCRATCH: Number(kind === "winograd"),
        ROWS: rows,
        SLICES: slices,
      },
    },
    share: { places: THREADS / teams, rows, slices: slices * teams },
  };
}

export function commandOf({ spec, share }: KernelForm, pipeline: number, dispatch: GpuDispatch): Command {
  const { width, height } = dispatch.extent;
  return {
    pipeline,
    call: dispatch.call,
    swapsScratch: spec.constants.IN_SCRATCH === 1,
    groups: [
      Math.ceil(dispatch.slices / share.slices),
      Math.ceil((width * Math.ceil(height / share.rows)) / share.places),
      dispatch.images,
    ],
  };
}
