/** Whether a job's result may be given a speed. */

import type { PixelResult } from "kakudai";
import type { Backend, Outcome } from "./results.ts";

/** In levels. The CPU must repeat its own bytes. */
export const TOLERANCE: Record<Backend, number> = { engine: 0, webgpu: 1, "ort-webgpu": 2 };

export function largestDifference(first: Uint8ClampedArray, second: Uint8ClampedArray): number {
  if (first.length !== second.length) return 255;
  let largest = 0;
  for (let index = 0; index < first.length; index++)
    largest = Math.max(largest, Math.abs(first[index]! - second[index]!));
  return largest;
}

/** Gives nothing for a right result from the back end that was asked for. */
export function faultOf(result: PixelResult, backend: Backend, difference: number): Outcome | undefined {
  const fallback = result.notices.find(({ code }) => code === "gpu-fallback");
  if (fallback || result.backend !== backend)
    return { kind: "fell-back", reason: fallback?.message ?? `The job ran on ${result.backend}.` };
  return difference > TOLERANCE[backend] ? { kind: "wrong", difference } : undefined;
}
