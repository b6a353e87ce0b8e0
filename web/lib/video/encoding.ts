/** Chooses one of the browser's encoders, and encodes parts with it. */

import { KakudaiError, type RawFrame, type Size } from "kakudai";
import { keyFrameWithColour } from "./bitstream/vp9.ts";
import { colourSpaceOf } from "./colour-names.ts";
import { fractionOf } from "./pipeline/fraction.ts";
import { CODEC_LABELS, type Codec, DEFAULT_QUALITY, quantizerOf } from "./pipeline/options.ts";
import type { PartSummary, PartWriter } from "./pipeline/parts.ts";

/**
 * The encoder is told of an even rate, so that each frame gets the same number of bits, and odd times cannot make it
 * drop one. The true times are put back afterwards.
 */
const NOMINAL_RATE = 25;
const NOMINAL_MICROSECONDS = 1e6 / NOMINAL_RATE;
/** At the default quality, for an encoder that takes no quantizer. It doubles with every 15 points. */
const BITS_PER_PIXEL = 0.4;
const MOST_QUEUED = 2;
/** The largest frames of the levels in each codec's list below. */
const LEVEL_PIXELS = [2_228_224, 8_912_896];

const CODEC_STRINGS: Record<Codec, (level: number, depth: 8 | 10) => string> = {
  h264: (level, depth) => `avc1.${depth === 8 ? "64" : "6e"}00${["2a", "34", "3e"][level]}`,
  hevc: (level, depth) => `hvc1.${depth === 8 ? "1.6" : "2.4"}.L${[123, 153, 183][level]}.B0`,
  vp9: (level, depth) =>
    `vp09.${depth === 8 ? "00" : "02"}.${[41, 51, 61][level]}.${depth === 8 ? "08" : "10"}`,
  av1: (level, depth) => `av01.0.${["09", "13", "17"][level]}M.${depth === 8 ? "08" : "10"}`,
};

export interface Encoding {
  codec: Codec;
  depth: 8 | 10;
  config: VideoEncoderConfig;
  quantizer: number;
}

/** A finished part, as storage can keep it. */
export interface VideoPart extends PartSummary {
  /** Of this form. */
  version: 1;
  /** Parts can be joined only if this is the same. */
  encoder: string;
  config: VideoDecoderConfig;
  /** In the order of decoding. */
  packets: { time: number; isKey: boolean; bytes: number }[];
  data: Blob;
}

export const nameOfEncoder = ({ config, quantizer }: Encoding) => JSON.stringify([config, quantizer]);

/** Firefox offers encoders for 10 bits, but no way to give them a frame. */
function canMakeDeepFrames(): boolean {
  try {
    const format = "I420P10" as VideoPixelFormat;
    new VideoFrame(new Uint16Array(6), { format, codedWidth: 2, codedHeight: 2, timestamp: 0 }).close();
    return true;
  } catch {
    return false;
  }
}

export interface EncodingNeed {
  codecs: Codec[];
  size: Size;
  /** Those to try with 10 bits, before any with 8. */
  deepCodecs: Codec[];
  quality: number | undefined;
}

export async function chooseEncoding(need: EncodingNeed): Promise<Encoding> {
  const { codecs, size, quality = DEFAULT_QUALITY } = need;
  const pixels = size.width * size.height;
  const level = LEVEL_PIXELS.filter((most) => pixels > most).length;
  // Small frames have more detail for each pixel.
  const bitsPerFrame = BITS_PER_PIXEL * (pixels + 100_000) * 2 ** ((quality - DEFAULT_QUALITY) / 15);
  const attempts = [
    ...(canMakeDeepFrames() ? need.deepCodecs : []).map((codec) => [codec, 10] as const),
    ...codecs.map((codec) => [codec, 8] as const),
  ];
  for (const [codec, depth] of attempts) {
    for (const bitrateMode of ["quantizer", "variable"] as const) {
      const config = {
        codec: CODEC_STRINGS[codec](level, depth),
        ...size,
        bitrateMode,
        bitrate: Math.round(bitsPerFrame * NOMINAL_RATE),
        framerate: NOMINAL_RATE,
        // Parameter sets then come with each key frame. The record that Firefox makes of them is malformed.
        avc: { format: "annexb" },
        hevc: { format: "annexb" },
      } as VideoEncoderConfig;
      const { supported } = await VideoEncoder.isConfigSupported(config).catch(() => ({ supported: false }));
      if (supported) return { codec, depth, config, quantizer: quantizerOf(codec, quality) };
    }
  }
  const names = codecs.map((codec) => CODEC_LABELS[codec]).join(" or ");
  const message = `This browser cannot encode ${names} at ${size.width}×${size.height}. Choose another codec or size.`;
  throw new KakudaiError("unsupported-format", message, { reason: "codec-missing" });
}

export function startPart(
  encoding: Encoding,
  first: RawFrame,
  keep: (part: VideoPart) => Promise<unknown>,
): PartWriter {
  const { width, height, pixelAspect = 1 } = first;
  const colorSpace = colourSpaceOf(first.colour);
  const times: number[] = [];
  const packets: VideoPart["packets"] = [];
  const pieces: Uint8Array<ArrayBuffer>[] = [];
  let failure: unknown;
  let resume: (() => void) | undefined;
  const failed = (cause: unknown) =>
    new KakudaiError(
      "backend-failed",
      `The browser's ${CODEC_LABELS[encoding.codec]} encoder failed (${failure ?? cause}). Choose another codec or size.`,
    );

  const encoder = new VideoEncoder({
    output(chunk) {
      const data = new Uint8Array(chunk.byteLength);
      chunk.copyTo(data);
      // Players believe VP9's header before the container. Firefox leaves it open, and Chromium goes by the primaries.
      const isVp9Key = encoding.codec === "vp9" && chunk.type === "key";
      pieces.push(isVp9Key ? (keyFrameWithColour(data, first.colour.matrix, false) as typeof data) : data);
      const time = times[Math.round(chunk.timestamp / NOMINAL_MICROSECONDS)]!;
      packets.push({ time, isKey: chunk.type === "key", bytes: chunk.byteLength });
    },
    error(error) {
      failure = error;
      resume?.();
    },
  });
  encoder.ondequeue = () => resume?.();
  encoder.configure(encoding.config);
  const abort = () => {
    if (encoder.state !== "closed") encoder.close();
    resume?.();
  };

  return {
    abort,
    async add({ data, format }, time) {
      while (encoder.state === "configured" && encoder.encodeQueueSize >= MOST_QUEUED)
        await new Promise<void>((resolve) => (resume = resolve));
      if (encoder.state !== "configured") throw failed("it was closed");
      const frame = new VideoFrame(data, {
        format: format as VideoPixelFormat,
        codedWidth: width,
        codedHeight: height,
        colorSpace,
        timestamp: times.length * NOMINAL_MICROSECONDS,
        duration: NOMINAL_MICROSECONDS,
      });
      const { codec, quantizer } = encoding;
      encoder.encode(frame, {
        keyFrame: times.length === 0,
        [codec === "h264" ? "avc" : codec]: { quantizer },
      });
      times.push(time);
      frame.close();
    },
    async finish(summary) {
      await encoder.flush().catch((error) => Promise.reject(failed(error)));
      abort();
      if (new Set(packets.map(({ time }) => time)).size !== new Set(times).size)
        throw failed("it dropped frames");
      const [across, down] = fractionOf(pixelAspect);
      const config = { codec: encoding.config.codec, codedWidth: width, codedHeight: height, colorSpace };
      await keep({
        ...summary,
        version: 1,
        encoder: nameOfEncoder(encoding),
        config: { ...config, displayAspectWidth: width * across, displayAspectHeight: height * down },
        packets,
        data: new Blob(pieces),
      });
    },
  };
}
