/** One call of `upscaleVideo`, on an open source. */

import {
  type FramesResult,
  fitsVideo,
  isHdr,
  KakudaiError,
  outputSize,
  type Size,
  type Upscaler,
} from "kakudai";
import { muxAppendOnly } from "./append-only.ts";
import { chooseEncoding, type Encoding, nameOfEncoder, startPart, type VideoPart } from "./encoding.ts";
import { join, sortSound } from "./joining.ts";
import type { PartStore } from "./part-store.ts";
import { type Extra, wouldDrop } from "./pipeline/extras.ts";
import { type Codec, type Container, candidateCodecs, type VideoOptions } from "./pipeline/options.ts";
import { type PartSummary, upscaleInParts } from "./pipeline/parts.ts";
import { damagedAt, nothingWithin, type Span, TIME_TOLERANCE, type TimedFrame } from "./pipeline/times.ts";
import { isCopied, resultOfCopy } from "./pipeline/unchanged.ts";
import { USE_THE_COMMAND, type VideoSource } from "./source.ts";

/** The muxer holds an index of all frames and sound packets, which then takes about 200 MB. */
const MAX_FRAMES = 500_000;
/** An edit that ends this near its track's end is only rounded. */
const EDIT_SLACK_SECONDS = 0.1;

export interface VideoResult extends FramesResult {
  container: Container;
  codec: Codec;
  /** What was left out, with `dropUnsupported`. */
  dropped: Extra[];
}

export const codecOf = async ({ track }: VideoSource) =>
  String(await track.getCodec()).replace("avc", "h264");

/** Counts the frames, and refuses before any work a file that is cut short within the span. */
async function survey(
  source: VideoSource,
  { start = 0, end = Number.POSITIVE_INFINITY, signal }: VideoOptions,
) {
  const { count } = await source.count({ start, end }, signal);
  const { isCut, end: editEnd = count.end } = source.structure;
  if (isCut && end > count.lastTime) throw damagedAt(count.end, "the rest of the file is missing");
  const span: Span = { start, end: editEnd < count.end - EDIT_SLACK_SECONDS ? Math.min(end, editEnd) : end };
  const pictureEnd = Math.min(span.end, count.end);
  if (start >= pictureEnd) throw nothingWithin(span, Math.min(count.end, editEnd));
  if (count.frames > MAX_FRAMES) {
    const message = `The video has ${count.frames} frames, and a browser's limit is ${MAX_FRAMES}. Trim it.`;
    throw new KakudaiError("too-large", `${message} ${USE_THE_COMMAND}`);
  }
  return { span, pictureEnd, frames: Math.max(count.frames, 1), lastTime: count.lastTime };
}

async function firstFrame(source: VideoSource, time: number): Promise<TimedFrame> {
  for await (const timed of source.frames(time)) return timed;
  throw damagedAt(time, "no frame could be decoded");
}

export const frameAt = async (source: VideoSource, time: number) =>
  (await firstFrame(source, time + TIME_TOLERANCE)).frame;

/** HDR is worth another codec than the source's, if only that one has 10 bits. */
async function encodingFor(source: VideoSource, codecs: Codec[], size: Size, options: VideoOptions) {
  const { format, colour } = await frameAt(source, options.start ?? 0);
  const deepCodecs = isHdr(colour) ? codecs.filter((codec) => codec !== "h264") : codecs.slice(0, 1);
  const isDeep = /P1\d$/.test(format);
  return chooseEncoding({ codecs, size, deepCodecs: isDeep ? deepCodecs : [], quality: options.quality });
}

/** Stored parts count up to the first that another encoder made, or that does not go on from the one before. */
async function* storedParts(store: PartStore, encoding: Encoding): AsyncGenerator<VideoPart> {
  let next: PartSummary["next"] | undefined;
  for (let index = 0; typeof next !== "object"; index++) {
    const part = await store.get(index);
    if (
      part?.version !== 1 ||
      part.encoder !== nameOfEncoder(encoding) ||
      part.start !== (next ?? part.start)
    )
      return;
    next = part.next;
    yield part;
  }
}

export async function runVideoJob(
  upscaler: Upscaler,
  source: VideoSource,
  write: (bytes: Uint8Array<ArrayBuffer>) => Promise<void>,
  store: PartStore,
  options: VideoOptions,
): Promise<VideoResult> {
  const container = !options.container || options.container === "same" ? source.container : options.container;
  if (
    container === source.container &&
    isCopied({ ...source.size, pixelAspect: source.traits.pixelAspect }, options)
  ) {
    const { frames } = await survey(source, options);
    await source.file.stream().pipeTo(new WritableStream({ write }), { signal: options.signal });
    const codec = (await codecOf(source)) as Codec;
    return { ...resultOfCopy(upscaler, source.size, frames), container, codec, dropped: [] };
  }
  const codecs = candidateCodecs(container, await codecOf(source), options);
  const { copied: sound, lost } = await sortSound(source, container);
  const dropped = [...source.extras, ...lost];
  if (dropped.length > 0 && !options.dropUnsupported)
    throw wouldDrop(dropped, "Use the kakudai command, or allow the loss with dropUnsupported.");

  const { scale = (options.width ?? options.height) ? undefined : 2 } = options;
  const sized = { ...options, scale };
  const size = outputSize({ ...source.size, pixelAspect: source.traits.pixelAspect, isVideo: true }, sized);
  if (!fitsVideo(size)) {
    const message = `The result would be ${size.width}×${size.height} pixels, which is too large for video.`;
    throw new KakudaiError("too-large", `${message} Choose a smaller size.`);
  }
  options.onProgress?.({ stage: "decode", fraction: 0 });
  const { span, pictureEnd, frames, lastTime } = await survey(source, options);
  const encoding = await encodingFor(source, codecs, size, options);

  const finished: PartSummary[] = [];
  for await (const { frames, start, last, next } of storedParts(store, encoding))
    finished.push({ frames, start, last, next });
  async function* decode(start: number): AsyncGenerator<TimedFrame> {
    let time = start;
    for await (const timed of source.frames(start)) {
      time = timed.time;
      yield timed;
    }
    if (time < lastTime - TIME_TOLERANCE) throw damagedAt(time, "its last frames cannot be decoded");
  }
  const result = await upscaleInParts({
    upscaler,
    options: sized,
    depth: encoding.depth,
    span,
    frames,
    finished,
    decode,
    startPart: (index, first) => startPart(encoding, first, async (part) => store.set(index, part)),
  });

  async function* parts(): AsyncGenerator<VideoPart> {
    let last: VideoPart | undefined;
    for await (last of storedParts(store, encoding)) yield last;
    if (typeof last?.next !== "object")
      throw new KakudaiError("internal", "The browser's storage has lost a part of the result. Try again.");
  }
  const joining = { source, container, codec: encoding.codec, sound, parts, span, end: pictureEnd, options };
  await muxAppendOnly(
    (stream, pass) =>
      join(joining, stream, (share) =>
        options.onProgress?.({ stage: "encode", fraction: (pass + share) / 2 }),
      ),
    write,
  );
  return { ...result, container, codec: encoding.codec, dropped };
}
