/** How long each frame of a result is shown. */

import type { OutputFormat } from "../../api/types.ts";

/** Browsers show a frame of at most this many milliseconds for a tenth of a second, in every format. */
const STRETCHED = 10;
/** So this is the shortest frame of a GIF, which counts in hundredths. */
const SHORTEST = 20;

/** Above 50 frames a second, it leaves frames out to keep the speed. The first and the last always stay. */
function gifDelays(source: number[]): (number | undefined)[] {
  // How far the source's running time is ahead of the result's.
  let lead = 0;
  const delays = source.map((milliseconds) => {
    if (milliseconds <= STRETCHED) return milliseconds;
    lead += milliseconds;
    if (lead < SHORTEST / 2) return undefined;
    const delay = milliseconds < SHORTEST ? SHORTEST : Math.max(SHORTEST, 10 * Math.round(lead / 10));
    lead -= delay;
    return delay;
  });
  const last = delays.length - 1;
  if (delays[last] === undefined) {
    if (last > 1 && source[last - 1]! < SHORTEST && delays[last - 1] === SHORTEST)
      delays[last - 1] = undefined;
    delays[last] = SHORTEST;
  }
  return delays;
}

/** In milliseconds, and undefined for a frame that is left out. */
export const delaysIn = (format: OutputFormat, source: number[]) =>
  format === "gif" ? gifDelays(source) : source;
