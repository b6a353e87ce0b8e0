/** The two things that we need of H.264's sequence parameter set (ITU-T H.264, 7.3.2.1 and E.1.1). */

// biome-ignore-all lint/suspicious/noControlCharactersInRegex: start codes are bytes.

import { Bits, bitsOf } from "./bits.ts";

const SPS_TYPE = 7;
const PROFILES_WITH_CHROMA_FORMAT = [44, 83, 86, 100, 110, 118, 122, 128, 134, 135, 138, 139, 244];

const asText = (bytes: Uint8Array) => String.fromCharCode(...bytes);
const asBytes = (text: string) => Uint8Array.from(text, (letter) => letter.charCodeAt(0));

function skipScalingList(bits: Bits, length: number): void {
  for (let index = 0, scale = 8; index < length && scale !== 0; index++) {
    const code = bits.golomb();
    scale = (scale + (code % 2 ? (code + 1) / 2 : -code / 2) + 256) % 256;
  }
}

/** Reads as far as the flag that says whether video usability information follows. */
function readToVui(unit: Uint8Array): { bits: Bits; isInterlaced: boolean } {
  const bits = new Bits(asBytes(asText(unit).replaceAll("\0\0\x03", "\0\0")));
  const skipGolombs = (count: number) => Array.from({ length: count }, () => bits.golomb());
  bits.read(8);
  const profile = bits.read(8);
  bits.read(16);
  bits.golomb();
  if (PROFILES_WITH_CHROMA_FORMAT.includes(profile)) {
    const is444 = bits.golomb() === 3;
    bits.read(is444 ? 1 : 0);
    skipGolombs(2);
    bits.read(1);
    const lists = bits.read(1) ? (is444 ? 12 : 8) : 0;
    for (let list = 0; list < lists; list++) if (bits.read(1)) skipScalingList(bits, list < 6 ? 16 : 64);
  }
  bits.golomb();
  const orderType = bits.golomb();
  if (orderType === 0) bits.golomb();
  if (orderType === 1) {
    bits.read(1);
    skipGolombs(2);
    skipGolombs(Math.min(bits.golomb(), 255));
  }
  bits.golomb();
  bits.read(1);
  skipGolombs(2);
  const isInterlaced = !bits.read(1);
  bits.read(isInterlaced ? 2 : 1);
  if (bits.read(1)) skipGolombs(4);
  return { bits, isInterlaced };
}

function spsWithMatrix(unit: Uint8Array, matrix: number): Uint8Array {
  const { bits } = readToVui(unit);
  // An unspecified format, limited range, and BT.709's primaries and transfer.
  const signal = `110101${bitsOf(1, 8)}${bitsOf(1, 8)}${bitsOf(matrix, 8)}`;
  let start = bits.position;
  if (bits.read(1)) {
    if (bits.read(1) && bits.read(8) === 255) bits.read(32);
    if (bits.read(1)) bits.read(1);
    start = bits.position;
    if (bits.read(1) && bits.read(5) % 2) bits.read(24);
    bits.replaceFrom(start, signal);
  } else {
    bits.replaceFrom(start, `100${signal}000000`);
  }
  return asBytes(
    asText(bits.bytes())
      .replace(/\0+$/, "")
      .replace(/\0\0(?=[\0-\x03])/g, "\0\0\x03"),
  );
}

const lengthAt = (bytes: Uint8Array, at: number, size: number) =>
  bytes.subarray(at, at + size).reduce((sum, byte) => sum * 256 + byte, 0);

/** Changes the sequence parameter sets among `count` units, each of which follows its length. */
function changeUnits(bytes: Uint8Array, first: number, lengthBytes: number, count: number, matrix: number) {
  let changed = bytes;
  for (let at = first, left = count; left > 0 && at + lengthBytes < changed.length; left--) {
    const start = at + lengthBytes;
    const end = start + lengthAt(changed, at, lengthBytes);
    if (changed[start]! % 32 === SPS_TYPE) {
      const unit = spsWithMatrix(changed.subarray(start, end), matrix);
      const joined = new Uint8Array(changed.length + unit.length - (end - start));
      joined.set(changed.subarray(0, at));
      joined.set([0, 0, unit.length >> 8, unit.length].slice(-lengthBytes), at);
      joined.set(unit, start);
      joined.set(changed.subarray(end), start + unit.length);
      changed = joined;
    }
    at = start + lengthAt(changed, at, lengthBytes);
  }
  return changed;
}

/** `record` is a decoder configuration record, as MP4 and Matroska store it, here and below. */
export const isInterlaced = (record: Uint8Array) =>
  record[5]! % 32 > 0 && readToVui(record.subarray(8, 8 + lengthAt(record, 6, 2))).isInterlaced;

export const recordWithMatrix = (record: Uint8Array, matrix: number) =>
  changeUnits(record, 6, 2, record[5]! % 32, matrix);

/** A key frame may repeat the parameter sets. */
export const packetWithMatrix = (packet: Uint8Array, record: Uint8Array, matrix: number) =>
  changeUnits(packet, 0, (record[4]! % 4) + 1, Number.POSITIVE_INFINITY, matrix);
