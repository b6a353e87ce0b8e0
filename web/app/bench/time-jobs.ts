/** Checks and times one picture on one back end. */

import type { Pixels, Upscaler } from "kakudai";
import { faultOf, largestDifference } from "./check.ts";
import { median } from "./median.ts";
import { type Backend, type Network, type Outcome, SCALE } from "./results.ts";

const MOST_JOBS = 5;
/** No further job starts once the timed ones have taken this long. */
const ENOUGH_MILLISECONDS = 400;

export interface Trial extends Network {
  picture: Pixels;
  /** The first result for this picture, which is the CPU's. */
  expected?: Uint8ClampedArray;
}

export async function timeJobs(upscaler: Upscaler, trial: Trial, backend: Backend): Promise<Outcome> {
  const { model, noise, picture } = trial;
  const times: number[] = [];
  let [difference, spent] = [0, 0];
  // Job 0 is the warm-up. Each size has its own, as ONNX Runtime may compile kernels for a new one.
  for (let job = 0; job <= MOST_JOBS && spent < ENOUGH_MILLISECONDS; job++) {
    const start = performance.now();
    const result = await upscaler.upscalePixels(picture, { model, noise, backend, scale: SCALE });
    const milliseconds = performance.now() - start;
    trial.expected ??= result.data;
    difference = Math.max(difference, largestDifference(result.data, trial.expected));
    const fault = faultOf(result, backend, difference);
    if (fault) return fault;
    if (job === 0) continue;
    times.push(milliseconds);
    spent += milliseconds;
  }
  return { kind: "timed", milliseconds: median(times), jobs: times.length, difference };
}
