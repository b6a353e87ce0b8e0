/** A video's frames from ffmpeg: the planes on its standard output, and their times among its messages. */

import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { bytesOfFrame } from "kakudai";
import { damagedAt, type TimedFrame } from "../../lib/video/pipeline/times.ts";
import type { Video } from "./probe.ts";
import { causeIn, inputArguments, start } from "./programs.ts";

/** A seek lands on a key frame, and frames just after that may refer to ones before it. */
const SEEK_MARGIN_SECONDS = 1;
/** Times may repeat, or be a little out of order. A larger step back starts another recording. */
const MOST_SECONDS_BACK = 1;
const TIME_LINE = /frame:\d+ +pts:(-?\d+|NOPTS).*|kakudai=1/;
/** Errors that sound files give too. */
const HARMLESS =
  /mmco|reference frames .* exceeds|SEI|monotonically|repeated \d+ times|co located POCs|^\s*$/;

async function* chunksOf(stream: Readable, bytes: number): AsyncGenerator<Uint8Array<ArrayBuffer>> {
  let [chunk, filled] = [new Uint8Array(bytes), 0];
  for await (const piece of stream as AsyncIterable<Buffer>) {
    for (let used = 0; used < piece.length; ) {
      const copied = piece.copy(chunk, filled, used);
      used += copied;
      filled += copied;
      if (filled < bytes) continue;
      yield chunk;
      [chunk, filled] = [new Uint8Array(bytes), 0];
    }
  }
}

function decodeArguments({ path, picture, form, pixelFormat, canSeek }: Video, from: number): string[] {
  const range = form.colour.fullRange ? "pc" : "tv";
  const filters = [
    // It passes frames that are not marked as interlaced.
    ...(picture.field_order === "progressive" ? [] : ["bwdif=mode=send_frame:deint=interlaced"]),
    // This does nothing unless the format is unusual, or the size changes on the way.
    `scale=${form.width}:${form.height}:in_range=${range}:out_range=${range}`,
    `format=${pixelFormat}`,
    "settb=AVTB",
    // The filter prints the times only of frames that have metadata.
    "metadata=add:key=kakudai:value=1",
    "metadata=print:key=kakudai:direct=1:file='pipe\\:2'",
  ];
  const seeks = canSeek && from > SEEK_MARGIN_SECONDS;
  return [
    ...(seeks
      ? ["-noaccurate_seek", "-seek_timestamp", "1", "-ss", (from - SEEK_MARGIN_SECONDS).toFixed(6)]
      : []),
    ...[
      "-copyts",
      "-noautorotate",
      ...inputArguments(path),
      "-map",
      `0:${picture.index}`,
      "-vf",
      filters.join(),
    ],
    ...["-fps_mode", "passthrough", "-enc_time_base", "1:1000000", "-f", "rawvideo", "pipe:1"],
  ];
}

/** Gives the frames in order, from one at or before `from`. Damage ends them with an error. */
export async function* decode(video: Video, from: number, signal: AbortSignal): AsyncGenerator<TimedFrame> {
  const { child, ended } = start("ffmpeg", decodeArguments(video, from), signal);
  const lines = createInterface({ input: child.stderr })[Symbol.asyncIterator]();
  // A recording or a seek may start amid frames that cannot be decoded.
  const startsCleanly = video.canSeek && from <= SEEK_MARGIN_SECONDS;
  let last: number | undefined;
  let log = "";

  /** Reads messages up to the next frame's time. An error before that means that the frame may be spoilt. */
  async function nextTime(): Promise<number | undefined> {
    for (let line = await lines.next(); !line.done; line = await lines.next()) {
      const message = line.value.replace(TIME_LINE, "");
      const isError = !HARMLESS.test(message.replace(/^\[.*?\]/, ""));
      if (isError && (last !== undefined || startsCleanly)) throw damagedAt(last ?? 0, causeIn(message));
      if (isError) log = message;
      const microseconds = TIME_LINE.exec(line.value)?.[1];
      if (microseconds) return Number(microseconds) / 1e6 - video.origin;
    }
    return undefined;
  }

  try {
    for await (const data of chunksOf(child.stdout, bytesOfFrame(video.form))) {
      const time = (await nextTime()) ?? Number.NaN;
      if (!(time > (last ?? time) - MOST_SECONDS_BACK))
        throw damagedAt(last ?? 0, "its times are missing, or start again");
      last = Math.max(time, last ?? time);
      yield { time: last, frame: { ...video.form, data } };
    }
    await nextTime();
    if (!(await ended) || last === undefined) throw damagedAt(last ?? 0, causeIn(log) || "ffmpeg stopped");
  } finally {
    child.kill("SIGKILL");
    child.stderr.resume();
  }
}
