import kernels from "kakudai:shaders";
import float16 from "./precisions/float16.wgsl";
import float32 from "./precisions/float32.wgsl";

/** WGSL has no imports, so all kernels are one module for each precision. */
export function shaderSource(isHalf: boolean): string {
  return `${isHalf ? float16 : float32}\n${kernels}`;
}
