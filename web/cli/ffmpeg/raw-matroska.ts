/** Matroska with uncompressed frames: the simplest way to give ffmpeg each frame's own time through a pipe. */

import type { RawFrame } from "kakudai";

const UNKNOWN_SIZE = Buffer.from("01ffffffffffffff", "hex");
const FOURCC = { I420: "I420", I420P10: "Y3\x0b\x0a" };

function whole(value: number): Buffer {
  const bytes = Buffer.alloc(8);
  bytes.writeBigUInt64BE(BigInt(Math.round(value)));
  return bytes;
}

/** `following` counts bytes of its content that the caller writes after it. */
function element(id: string, content: Buffer[], following = 0): Buffer {
  const size = whole(content.reduce((sum, { length }) => sum + length, following));
  size[0] = 1;
  return Buffer.concat([Buffer.from(id, "hex"), size, ...content]);
}

const number = (id: string, value: number) => element(id, [whole(value)]);
const word = (id: string, text: string) => element(id, [Buffer.from(text, "latin1")]);

/** Its times are in microseconds. The frame rate is only what encoders choose their level by. */
export function fileHeader({ width, height, format }: RawFrame, framesPerSecond: number): Buffer {
  const [pixelWidth, pixelHeight] = [number("b0", width), number("ba", height)];
  const video = element("e0", [
    pixelWidth,
    pixelHeight,
    word("2eb524", FOURCC[format as keyof typeof FOURCC]),
  ]);
  const [trackNumber, trackType, codecId] = [number("d7", 1), number("83", 1), word("86", "V_UNCOMPRESSED")];
  const defaultDuration = number("23e383", 1e9 / framesPerSecond);
  const tracks = element("1654ae6b", [
    element("ae", [trackNumber, trackType, codecId, defaultDuration, video]),
  ]);
  const info = element("1549a966", [number("2ad7b1", 1000)]);
  const segment = Buffer.concat([Buffer.from("18538067", "hex"), UNKNOWN_SIZE]);
  return Buffer.concat([element("1a45dfa3", [word("4282", "matroska")]), segment, info, tracks]);
}

/** What goes before a frame's data: a cluster with one key frame of track 1. */
export function frameHeader({ data }: RawFrame, seconds: number): Buffer {
  const simpleBlock = element("a3", [Buffer.from("81000080", "hex")], data.length);
  return element("1f43b675", [number("e7", seconds * 1e6), simpleBlock], data.length);
}
