import activations from "./activations.wgsl";
import attend from "./attend.wgsl";
import convolve from "./convolve.wgsl";
import float16 from "./float16.wgsl";
import float32 from "./float32.wgsl";
import maps from "./maps.wgsl";
import reductions from "./reductions.wgsl";
import transfers from "./transfers.wgsl";
import vectors from "./vectors.wgsl";

/** WGSL has no imports, so all kernels are one module for each precision. */
export function shaderSource(isHalf: boolean): string {
  return [
    isHalf ? float16 : float32,
    maps,
    activations,
    convolve,
    attend,
    vectors,
    reductions,
    transfers,
  ].join("\n");
}
