/** Joins the encoded parts and everything else that the source has into one file. */

import type { Extra } from "../../lib/video/pipeline/extras.ts";
import type { Container, VideoOptions } from "../../lib/video/pipeline/options.ts";
import type { PartSummary } from "../../lib/video/pipeline/parts.ts";
import type { Span } from "../../lib/video/pipeline/times.ts";
import type { Stream, Video } from "./probe.ts";
import { ffmpegFailed, inputArguments, run } from "./programs.ts";
import type { WorkFolder } from "./work-folder.ts";

export const JOINED = "joined";

const MUXERS: Record<Container, string> = { mp4: "mp4", mov: "mov", webm: "webm", mkv: "matroska" };
/** What subtitles of text become where the container cannot hold them as they are. */
const TEXT_CODECS: Record<Container, string> = {
  mp4: "mov_text",
  mov: "mov_text",
  webm: "webvtt",
  mkv: "srt",
};
const KINDS = { audio: "sound", subtitle: "subtitles", attachment: "attachments", video: "video" } as const;
/** That of libopus, with which nearly all Opus is made. */
const OPUS_DELAY_SECONDS = 312 / 48_000;
const PLACE_TAG = /location|gps|xyz/i;
const DATE_AND_CAMERA_TAG = /date|creation_?time|make|model|manufacturer|software/i;

export interface Joining {
  video: Video;
  container: Container;
  folder: WorkFolder;
  options: VideoOptions & { signal: AbortSignal };
}

interface Carried {
  stream: Stream;
  /** "attach" is for a cover, which Matroska holds as a file and not as a track. */
  codec: string;
}

/** Only ffmpeg knows what its muxers take, so it is asked to write the start of each track. */
async function codecFor(
  stream: Stream,
  { video, container, folder, options }: Joining,
): Promise<string | undefined> {
  if (stream.codec_type === "attachment") return container === "mkv" ? "copy" : undefined;
  if (stream.disposition.attached_pic)
    return { mkv: "attach", mp4: "copy", mov: "copy", webm: undefined }[container];
  for (const codec of stream.codec_type === "subtitle" ? ["copy", TEXT_CODECS[container]] : ["copy"]) {
    const args = [
      "-fflags",
      "+genpts",
      ...inputArguments(video.path),
      "-map",
      `0:${stream.index}`,
      "-c",
      codec,
    ];
    const output = ["-frames", "1", "-t", "1", "-f", MUXERS[container], folder.unfinishedName("trial")];
    const { succeeded, log } = await run("ffmpeg", [...args, ...output], options.signal, folder.forPrograms);
    if (succeeded) return codec;
    if (/No space left/.test(log)) throw ffmpegFailed("write the video", log);
  }
  return undefined;
}

/** Tracks of data, such as a camera's sensors', are neither carried nor missed. */
export async function sortStreams(joining: Joining): Promise<{ carried: Carried[]; lost: Extra[] }> {
  const { streams, picture, hasAlpha } = joining.video;
  const carried: Carried[] = [];
  const lost: Extra[] = hasAlpha ? [{ kind: "transparency" }] : [];
  for (const stream of streams) {
    if (stream === picture || !Object.hasOwn(KINDS, stream.codec_type)) continue;
    const codec = await codecFor(stream, joining);
    const kind = stream.disposition.attached_pic
      ? "attachments"
      : KINDS[stream.codec_type as keyof typeof KINDS];
    if (codec) carried.push({ stream, codec });
    else lost.push({ kind, detail: stream.codec_name });
  }
  return { carried, lost };
}

async function streamArguments(
  { video, container, folder, options }: Joining,
  carried: Carried[],
): Promise<string[]> {
  const tracks = carried.filter(({ codec }) => codec !== "attach");
  const args = tracks.flatMap(({ stream, codec }, at) => [
    "-map",
    `1:${stream.index}`,
    `-c:${at + 1}`,
    codec,
  ]);
  // Before ffmpeg 6, Opus's delay is taken from its times when Matroska is read, and not put back when it is written.
  const losesDelay = video.libraryVersion < 60 && !/mp4|mov/.test(container);
  for (const [at, { stream }] of tracks.entries()) {
    if (losesDelay && stream.codec_name === "opus")
      args.push(`-bsf:${at + 1}`, `setts=ts=TS+${OPUS_DELAY_SECONDS}/TB`);
  }
  for (const [at, { stream }] of carried.filter(({ codec }) => codec === "attach").entries()) {
    const ending = stream.codec_name === "png" ? "png" : "jpeg";
    const { filename = `cover.${ending}`, mimetype = `image/${ending}` } = stream.tags ?? {};
    const extraction = [
      ...inputArguments(video.path),
      "-map",
      `0:${stream.index}`,
      "-c",
      "copy",
      "-f",
      "data",
      `cover${at}`,
    ];
    const { succeeded, log } = await run("ffmpeg", extraction, options.signal, folder.forPrograms);
    if (!succeeded) throw ffmpegFailed("copy the cover", log);
    const tag = `-metadata:s:${1 + tracks.length + at}`;
    args.push("-attach", `cover${at}`, tag, `filename=${filename}`, tag, `mimetype=${mimetype}`);
  }
  return args;
}

function metadataArguments({ video, options: { metadata = "none" } }: Joining): string[] {
  const isPrivate = (name: string) =>
    (metadata !== "keep-with-location" && PLACE_TAG.test(name)) ||
    (metadata === "none" && DATE_AND_CAMERA_TAG.test(name));
  const own = Object.entries(video.picture.tags ?? {}).filter(([name]) => /^(language|title)$/i.test(name));
  return [
    ...["-map_metadata", "1", "-map_chapters", "1", "-metadata:s:0", "encoder="],
    ...Object.keys(video.tags)
      .filter(isPrivate)
      .flatMap((name) => ["-metadata", `${name}=`]),
    ...(metadata === "none" ? ["-metadata:s", "creation_time="] : []),
    ...own.flatMap(([name, value]) => ["-metadata:s:0", `${name}=${value}`]),
  ];
}

export interface Timeline {
  parts: PartSummary[];
  span: Span;
  /** When the last frame ends. */
  end: number;
}

/** Writes the folder's unfinished file JOINED. */
export async function join(
  joining: Joining,
  carried: Carried[],
  { parts, span, end }: Timeline,
): Promise<void> {
  const { video, container, folder, options } = joining;
  // Differences of rounded times, so that their sum does not drift.
  const starts = [...parts.map(({ start }) => start), end].map((time) => Math.round(time * 1e6));
  const list = parts.map(
    (_, at) => `file ${folder.partName(at)}\nduration ${starts[at + 1]! - starts[at]!}us\n`,
  );
  await folder.write("parts.txt", list.join(""));

  const seconds = (time: number) => time.toFixed(6);
  const first = video.origin + span.start;
  // An encoder does not know how long the last frame lasts. No other packet ends that late.
  const lastDuration = `if(gte((PTS+1)*TB,${seconds(parts.at(-1)!.last - span.start)}),${seconds(end - span.start)}/TB-PTS,DURATION)`;
  const args = [
    ...["-copyts", "-itsoffset", seconds(parts[0]!.start - span.start)],
    ...[
      "-f",
      "concat",
      "-auto_convert",
      "0",
      "-i",
      "parts.txt",
      "-fflags",
      "+genpts",
      "-itsoffset",
      seconds(-first),
    ],
    ...(span.start > 0 ? ["-seek_timestamp", "1", "-ss", seconds(first)] : []),
    ...[
      ...inputArguments(video.path),
      "-map",
      "0:0",
      "-c:0",
      "copy",
      ...(await streamArguments(joining, carried)),
    ],
    ...["-bsf:0", `setts=pts=PTS:dts=DTS:duration='${lastDuration}'`],
    // Without a trimmed start, packets before 0 stay: a decoder needs them in order to start.
    ...(span.start > 0 ? ["-copypriorss", "0", "-copypriorss:0", "1"] : []),
    ...(Number.isFinite(span.end) ? ["-t", seconds(span.end - span.start)] : []),
    ...metadataArguments(joining),
    ...(/mp4|mov/.test(container) ? ["-movflags", "+faststart"] : ["-avoid_negative_ts", "disabled"]),
    ...["-f", MUXERS[container], folder.unfinishedName(JOINED)],
  ];
  const { succeeded, log } = await run("ffmpeg", args, options.signal, folder.forPrograms);
  if (!succeeded || /No space left|Error writing|Impossible to open/.test(log))
    throw ffmpegFailed("write the video", log);
}
