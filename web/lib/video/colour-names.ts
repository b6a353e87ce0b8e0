/** WebCodecs' names for the numbers of ITU-T H.273. */

import type { VideoColour } from "kakudai";

const CODES: Record<"primaries" | "transfer" | "matrix", Record<string, number>> = {
  primaries: { bt709: 1, bt470bg: 5, smpte170m: 6, bt2020: 9, smpte432: 12 },
  transfer: { bt709: 1, smpte170m: 6, linear: 8, "iec61966-2-1": 13, pq: 16, hlg: 18 },
  matrix: { rgb: 0, bt709: 1, bt470bg: 5, smpte170m: 6, "bt2020-ncl": 9 },
};

export function colourTagsOf({
  primaries,
  transfer,
  matrix,
  fullRange,
}: VideoColorSpaceInit): Partial<VideoColour> {
  return {
    primaries: CODES.primaries[String(primaries)],
    transfer: CODES.transfer[String(transfer)],
    matrix: CODES.matrix[String(matrix)],
    fullRange: fullRange ?? undefined,
  };
}

export function colourSpaceOf(colour: VideoColour): VideoColorSpaceInit {
  const names = Object.entries(CODES).map(([field, codes]) => [
    field,
    Object.keys(codes).find((name) => codes[name] === colour[field as keyof typeof CODES]),
  ]);
  return { ...Object.fromEntries(names), fullRange: colour.fullRange };
}
