import { Bits, bitsOf } from "./bits.ts";

/** VP9's numbers for those of ITU-T H.273. */
const COLOUR_SPACES: Record<number, number | undefined> = { 1: 2, 5: 1, 6: 3, 7: 4, 9: 5 };
const RGB = 7;
const HEADER_BYTES = 6;

/** Changes what a key frame's header says of its colours (the VP9 specification, 6.2). */
export function keyFrameWithColour(packet: Uint8Array, matrix: number, fullRange: boolean): Uint8Array {
  const bits = new Bits(packet.subarray(0, HEADER_BYTES));
  bits.read(2);
  const profile = bits.read(1) + 2 * bits.read(1);
  bits.read(profile === 3 ? 1 : 0);
  const isKeyFrame = bits.read(2) === 0;
  bits.read(26 + (profile >= 2 ? 1 : 0));
  const start = bits.position;
  const space = COLOUR_SPACES[matrix];
  if (!isKeyFrame || bits.read(3) === RGB || !space) return packet;
  bits.read(1);
  bits.replaceFrom(start, bitsOf(space, 3) + Number(fullRange));
  const changed = packet.slice();
  changed.set(bits.bytes());
  return changed;
}
