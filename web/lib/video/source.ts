/** An open video file: what it holds, and its frames. */

import {
  assumedColour,
  bytesOfFrame,
  formatOfContent,
  formats,
  KakudaiError,
  type RawFormat,
  type RawFrame,
  type Size,
  type VideoColour,
} from "kakudai";
import {
  BlobSource,
  EncodedPacketSink,
  Input,
  type InputVideoTrack,
  MATROSKA,
  MP4,
  QTFF,
  type VideoSample,
  VideoSampleSink,
  WEBM,
} from "mediabunny";
import { isInterlaced } from "./bitstream/h264.ts";
import { colourTagsOf } from "./colour-names.ts";
import type { Extra } from "./pipeline/extras.ts";
import { type Container, isContainer } from "./pipeline/options.ts";
import { damagedAt, FrameCount, type Span, type TimedFrame } from "./pipeline/times.ts";
import { canNameMatrix, rgbHabits, type WithMatrix } from "./rgb-decoder.ts";
import { type Structure, structureOfMatroska, structureOfMp4 } from "./structure.ts";

export const USE_THE_COMMAND = "The kakudai command can upscale it.";

const SIGNATURE_BYTES = 512;
const BT709 = 1;
const BT601 = 6;
const SRGB: VideoColour = { primaries: 1, transfer: 13, matrix: 1, fullRange: false };
const LABELS = { avc: "H.264", hevc: "HEVC", vp8: "VP8", vp9: "VP9", av1: "AV1", prores: "ProRes" };
/** EXIF's numbers for a turn clockwise, and for that turn and then a mirroring. */
const ORIENTATIONS = { 0: [1, 2], 90: [6, 5], 180: [3, 4], 270: [8, 7] };

/** BT.601 has two numbers. */
const isSameMatrix = (one: number, other: number) =>
  one === other || [one, other].every((code) => code === 5 || code === BT601);

const causeOf = (error: unknown) =>
  (error instanceof Error ? error.message : String(error)).replace(/\.$/, "");

async function containerOf(file: Blob): Promise<Container> {
  const start = await file
    .slice(0, SIGNATURE_BYTES)
    .arrayBuffer()
    .catch((error) => {
      throw new KakudaiError(
        "bad-picture",
        `The file could not be read (${causeOf(error)}). Choose it again.`,
      );
    });
  const format = formatOfContent(new Uint8Array(start));
  if (isContainer(format)) return format;
  const message =
    format && formats[format].kind === "video"
      ? `A browser cannot read ${formats[format].label} video, but only MP4, MOV, WebM and MKV. ${USE_THE_COMMAND}`
      : "This is not an MP4, MOV, WebM or MKV video.";
  throw new KakudaiError("unsupported-format", message);
}

async function checkDecodable(track: InputVideoTrack, structure: Structure): Promise<void> {
  const [codec, config] = [await track.getCodec(), await track.getDecoderConfig()];
  const record = codec === "avc" && (config?.description as Uint8Array | undefined);
  if (structure.isInterlaced || (record && isInterlaced(record))) {
    const message = `The video is interlaced, and its combing would be enlarged. ${USE_THE_COMMAND}`;
    throw new KakudaiError("unsupported-format", message, { reason: "interlaced" });
  }
  if (structure.hasEdits) {
    const message = `The video's edit list joins several pieces or changes its speed. ${USE_THE_COMMAND}`;
    throw new KakudaiError("unsupported-format", message);
  }
  if (await track.canDecode()) return;
  const name = codec
    ? `${LABELS[codec]} video (${config?.codec})`
    : `video in ${await track.getInternalCodecId()}`;
  throw new KakudaiError("unsupported-format", `This browser cannot decode ${name}. ${USE_THE_COMMAND}`, {
    reason: "codec-missing",
  });
}

/** What all frames of a track share. */
type FrameTraits = Required<Pick<RawFrame, "colour" | "orientation" | "pixelAspect">> &
  Pick<RawFrame, "conversion">;

export class VideoSource implements Disposable {
  readonly input: Input;
  container!: Container;
  structure!: Structure;
  track!: InputVideoTrack;
  /** Upright. */
  size!: Size;
  traits!: FrameTraits;
  /** What no result can have, whatever its container. */
  readonly extras: Extra[] = [];
  #samples!: VideoSampleSink;

  readonly file: Blob;

  private constructor(file: Blob) {
    this.file = file;
    // A read that fails in the background fails again when it is waited for.
    const source = new BlobSource(file, { handleUnhandledError() {} });
    this.input = new Input({ source, formats: [MP4, QTFF, WEBM, MATROSKA] });
  }

  static async open(file: Blob): Promise<VideoSource> {
    const source = new VideoSource(file);
    try {
      await source.#read(file);
      return source;
    } catch (error) {
      source[Symbol.dispose]();
      throw error instanceof KakudaiError ? error : damagedAt(0, causeOf(error));
    }
  }

  async #read(file: Blob): Promise<void> {
    this.container = await containerOf(file);
    if (typeof VideoDecoder === "undefined") {
      const message =
        "Video needs WebCodecs, which a browser offers only over HTTPS or on localhost, if at all.";
      throw new KakudaiError("unsupported-platform", `${message} ${USE_THE_COMMAND}`);
    }
    this.structure = await (/mp4|mov/.test(this.container) ? structureOfMp4 : structureOfMatroska)(file);
    const track = await this.input.getPrimaryVideoTrack();
    if (!track && this.structure.isCut) throw damagedAt(0, "its index is missing");
    if (!track) throw new KakudaiError("unsupported-format", "The file has no video track.");
    this.track = track;
    await checkDecodable(track, this.structure);

    const stored = { width: await track.getCodedWidth(), height: await track.getCodedHeight() };
    const [rotation, { num, den }] = [await track.getRotation(), await track.getPixelAspectRatio()];
    const isTurned = rotation % 180 !== 0;
    this.size = isTurned ? { width: stored.height, height: stored.width } : stored;
    const tags = colourTagsOf(await track.getColorSpace());
    this.traits = {
      colour: assumedColour(tags, stored),
      orientation: ORIENTATIONS[rotation][Number(await track.getFlip())]!,
      pixelAspect: isTurned ? den / num : num / den,
    };
    this.extras.push(...this.structure.extras);
    if ((await this.input.getVideoTracks()).length > 1) this.extras.push({ kind: "video" });
    if (await track.canBeTransparent()) this.extras.push({ kind: "transparency" });
    await this.#chooseDecoder(tags.matrix);
  }

  async #chooseDecoder(taggedMatrix: number | undefined): Promise<void> {
    const { track, traits } = this;
    const config: VideoDecoderConfig & WithMatrix = { ...(await track.getDecoderConfig())! };
    const habits = await rgbHabits();
    if (habits) {
      const codec = await track.getCodec();
      if (canNameMatrix(codec)) config.kakudaiMatrix = traits.colour.matrix;
      const matrix = config.kakudaiMatrix ?? (codec === "vp8" ? BT601 : (taggedMatrix ?? BT709));
      traits.conversion = { matrix: matrix || BT709, capsBlue: habits.capsBlue };
      const isClipped = traits.colour.fullRange
        ? habits.ignoresRange
        : !isSameMatrix(matrix, traits.colour.matrix);
      if (isClipped) this.extras.push({ kind: "tones" });
    }
    // Frames that a GPU has decoded may not be readable as planes.
    const inSoftware = { hardwareAcceleration: "prefer-software" } as const;
    const { supported } = await VideoDecoder.isConfigSupported({ ...config, ...inSoftware });
    const configured = Object.assign(Object.create(track), { getDecoderConfig: async () => config });
    this.#samples = new VideoSampleSink(configured, supported ? inSoftware : {});
  }

  /** Goes through the packets, at most `limit` of them, without decoding. */
  async count(span: Span, signal?: AbortSignal, limit = Number.POSITIVE_INFINITY) {
    const count = new FrameCount(span);
    const packets = new EncodedPacketSink(this.track).packets(undefined, undefined, { metadataOnly: true });
    let seen = 0;
    try {
      for await (const { timestamp, duration } of packets) {
        if (signal?.aborted || ++seen > limit) break;
        count.add(timestamp, duration);
      }
    } catch (error) {
      throw damagedAt(count.end, causeOf(error));
    }
    signal?.throwIfAborted();
    return { count, isComplete: seen <= limit };
  }

  /** The frames in order, from the one that shows at `start`. */
  async *frames(start: number): AsyncGenerator<TimedFrame> {
    let time = start;
    try {
      for await (const sample of this.#samples.samples(start)) {
        time = sample.timestamp;
        yield { time, frame: await this.#copy(sample).finally(() => sample.close()) };
      }
    } catch (error) {
      throw error instanceof KakudaiError ? error : damagedAt(time, causeOf(error));
    }
  }

  async #copy(sample: VideoSample): Promise<RawFrame> {
    const { width, height } = sample.visibleRect;
    // Alpha is a last plane or a fourth byte, and is left out.
    const format = sample.format?.replace(/(?<=^I4\d\d)A/, "").replace(/A$/, "X") as RawFormat | undefined;
    const frame = sample.toVideoFrame();
    try {
      const options = format ? {} : ({ format: "RGBX" } as const);
      const data = new Uint8Array(frame.allocationSize(options));
      await frame.copyTo(data, options);
      if (!format) return { ...this.traits, data, width, height, format: "RGBX", colour: SRGB };
      return {
        ...this.traits,
        data: data.subarray(0, bytesOfFrame({ format, width, height })),
        width,
        height,
        format,
      };
    } finally {
      frame.close();
    }
  }

  [Symbol.dispose](): void {
    this.input.dispose();
  }
}
