/** Takes a video's frames through an upscaler, and has the results encoded in parts that outlast the job. */

import type { FramesResult, RawFrame, Upscaler } from "kakudai";
import { pickShared, type VideoOptions } from "./options.ts";
import { type Span, shownWithin, type TimedFrame } from "./times.ts";

/** Each part starts with a key frame, so shorter ones would make the file larger. A stopped job loses one part. */
const PART_FRAMES = 240;
const PART_MILLISECONDS = 60_000;

export interface PartSummary {
  frames: number;
  /** The times of its first and last frames. */
  start: number;
  last: number;
  /** What follows it: the time of the next frame, or after the last part the job's result. */
  next: number | FramesResult;
}

export interface PartWriter {
  add(result: RawFrame, time: number): Promise<void>;
  /** Keeps the part. */
  finish(summary: PartSummary): Promise<void>;
  abort(): void;
}

export interface PartsJob {
  upscaler: Upscaler;
  options: VideoOptions;
  depth: 8 | 10;
  span: Span;
  /** About how many frames it has. */
  frames: number;
  /** Those that earlier runs finished. */
  finished: PartSummary[];
  /** Gives the frames in order, from one at or before that time. */
  decode(time: number): AsyncIterable<TimedFrame>;
  startPart(index: number, first: RawFrame): PartWriter | Promise<PartWriter>;
}

export async function upscaleInParts(job: PartsJob): Promise<FramesResult> {
  const { upscaler, options, depth, span, finished } = job;
  const framesBefore = finished.reduce((sum, { frames }) => sum + frames, 0);
  const start = finished.at(-1)?.next ?? span.start;
  if (typeof start === "object") return start;

  /** Of the frames that are being enlarged. */
  const times: number[] = [];
  async function* frames(from: number): AsyncGenerator<RawFrame> {
    for await (const { frame, time } of shownWithin(job.decode(from), { ...span, start: from })) {
      times.push(time);
      yield frame;
    }
  }

  let part: { writer: PartWriter; summary: Omit<PartSummary, "next">; since: number } | undefined;
  let index = finished.length;
  let written = 0;
  let firstAt = 0;
  let isOver = false;
  /** A part's encoder works off its last frames while the next part begins. */
  let finishing: Promise<void> | undefined;

  async function write(result: RawFrame): Promise<void> {
    const time = times.shift()!;
    if (part && (part.summary.frames === PART_FRAMES || performance.now() - part.since > PART_MILLISECONDS)) {
      await finishing;
      finishing = part.writer.finish({ ...part.summary, next: time });
      finishing.catch(() => undefined);
      part = undefined;
    }
    part ??= {
      writer: await job.startPart(index++, result),
      summary: { frames: 0, start: time, last: time },
      since: performance.now(),
    };
    if (isOver) return part.writer.abort();
    await part.writer.add(result, time);
    part.summary.frames++;
    part.summary.last = time;
    if (written++ === 0) firstAt = performance.now();
    options.onProgress?.({
      stage: "infer",
      fraction: Math.min((framesBefore + written) / job.frames, 1),
      framesPerSecond: written > 2 ? (1000 * (written - 1)) / (performance.now() - firstAt) : undefined,
    });
  }

  try {
    const run = await upscaler.upscaleFrames(frames(start), write, {
      ...pickShared(options),
      depth,
      onProgress: (progress) => progress.stage === "load" && options.onProgress?.(progress),
    });
    const result = { ...run, frames: framesBefore + written };
    await finishing;
    await part!.writer.finish({ ...part!.summary, next: result });
    return result;
  } catch (error) {
    isOver = true;
    part?.writer.abort();
    await finishing?.catch(() => undefined);
    throw error;
  }
}
