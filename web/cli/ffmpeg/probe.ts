/** What ffprobe says of a video. */

import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { assumedColour, KakudaiError, type RawFormat, type RawFrame } from "kakudai";
import { damagedAt, FrameCount, type Span } from "../../lib/video/pipeline/times.ts";
import { causeIn, inputArguments, needsFfmpeg, run, start } from "./programs.ts";

/** The fields of ffprobe's JSON that are used. */
export interface Stream {
  index: number;
  codec_type: "video" | "audio" | "subtitle" | "attachment" | "data";
  codec_name?: string;
  width: number;
  height: number;
  pix_fmt?: string;
  sample_aspect_ratio?: string;
  color_range?: string;
  color_space?: string;
  color_transfer?: string;
  color_primaries?: string;
  field_order?: string;
  time_base: string;
  start_time?: string;
  duration?: string;
  r_frame_rate: string;
  disposition: { attached_pic: number };
  tags?: Record<string, string>;
  side_data_list?: { displaymatrix?: string; dv_profile?: number }[];
}

interface PixelFormat {
  name: string;
  log2_chroma_w?: number;
  log2_chroma_h?: number;
  flags: { rgb: number; alpha: number; palette: number };
  components?: { bit_depth: number }[];
}

interface Report {
  program_version: { version: string };
  library_versions: { name: string; major: number; minor: number }[];
  pixel_formats: PixelFormat[];
  streams: Stream[];
  format: { format_name: string; start_time?: string; tags?: Record<string, string> };
}

export interface Video {
  /** As programs are given it. */
  path: string;
  /** Of libavformat: 59.027 is ffmpeg 5.1's, and 60 starts with ffmpeg 6. */
  libraryVersion: number;
  streams: Stream[];
  picture: Stream;
  tags: Record<string, string>;
  /** The timestamp, in seconds, that a player shows as 0. */
  origin: number;
  /** Its container has an index of key frames. */
  canSeek: boolean;
  hasAlpha: boolean;
  /** The frames that the decoder is asked for, and ffmpeg's name for their format. */
  form: Omit<RawFrame, "data">;
  pixelFormat: string;
}

/** ffmpeg's names, each at its number in ITU-T H.273. */
const MATRICES = "gbr bt709 - - fcc bt470bg smpte170m smpte240m ycgco bt2020nc bt2020c smpte2085 - - ictcp";
const PRIMARIES = "- bt709 - - bt470m bt470bg smpte170m smpte240m film bt2020 smpte428 smpte431 smpte432";
const TRANSFERS =
  "- bt709 - - bt470m bt470bg smpte170m smpte240m linear log100 log316 iec61966-2-4 bt1361e iec61966-2-1 bt2020-10 " +
  "bt2020-12 smpte2084 smpte428 arib-std-b67";
/** The first with the options that are used here. */
const LEAST_LIBRARY_VERSION = 59.027;
/** Its pictures are not YUV, and look purple and green without Dolby's own processing. */
const DOLBY_ONLY_PROFILE = 5;

function codeOf(names: string, name: string | undefined): number | undefined {
  const code = names.split(" ").indexOf(name ?? "");
  return code < 0 ? undefined : code;
}

/** Of "30000/1001" or "4:3". NaN where ffprobe knows none. */
export function quotientOf(fraction = ""): number {
  const [numerator = 0, denominator = 0] = fraction.split(/[/:]/).map(Number);
  return numerator / denominator || Number.NaN;
}

/** The matrix takes a pixel at (p, q) to (ap + cq, bp + dq). Each of its printed rows starts with a label. */
function orientationOf({ side_data_list: sideData = [] }: Stream): number {
  const matrix = sideData.find((each) => each.displaymatrix)?.displaymatrix ?? "";
  const [, a = 1, b = 0, , , c = 0, d = 1] = (matrix.match(/-?\d+/g) ?? []).map(Number);
  const isTransposed = Math.abs(b) > Math.abs(a);
  const [mirrorsX, mirrorsY] = isTransposed ? [c < 0, b < 0] : [a < 0, d < 0];
  return (isTransposed ? 5 : 1) + (mirrorsY ? 3 - Number(mirrorsX) : Number(mirrorsX));
}

/** The nearest planar format that loses nothing but alpha, so that ffmpeg converts no colour. */
function formOf(picture: Stream, stored: PixelFormat): Pick<Video, "form" | "pixelFormat"> {
  const { width, height } = picture;
  const isRgb = Boolean(stored.flags.rgb || stored.flags.palette);
  const bits = stored.components?.[0]?.bit_depth ?? 8;
  const depth = bits > 10 ? 12 : bits > 8 ? 10 : undefined;
  const sampling = stored.log2_chroma_w === 1 ? (stored.log2_chroma_h === 1 ? "420" : "422") : "444";
  const isJpeg = stored.name.startsWith("yuvj");
  const tags = {
    primaries: codeOf(PRIMARIES, picture.color_primaries),
    transfer: codeOf(TRANSFERS, picture.color_transfer),
    matrix: isRgb ? 0 : codeOf(MATRICES, picture.color_space),
    fullRange: isRgb || isJpeg || picture.color_range === "pc" || stored.name.startsWith("gray"),
  };
  const orientation = orientationOf(picture);
  const aspect = quotientOf(picture.sample_aspect_ratio) || 1;
  return {
    form: {
      width,
      height,
      format: `I${sampling}${depth ? `P${depth}` : ""}` as RawFormat,
      colour: assumedColour(tags, picture),
      orientation,
      pixelAspect: orientation > 4 ? 1 / aspect : aspect,
    },
    pixelFormat: `${isRgb ? "gbr" : `yuv${isJpeg ? "j" : ""}${sampling}`}p${depth ? `${depth}le` : ""}`,
  };
}

export async function probe(path: string, signal: AbortSignal): Promise<Video> {
  const shown = ["-show_versions", "-show_pixel_formats", "-show_streams", "-show_format", "-of", "json"];
  const { succeeded, output, log } = await run("ffprobe", [...shown, ...inputArguments(path)], signal);
  if (!succeeded) throw damagedAt(0, causeIn(log));
  const report: Report = JSON.parse(output);
  const { streams, format } = report;
  const { major, minor } = report.library_versions.find(({ name }) => name === "libavformat")!;
  const libraryVersion = major + minor / 1000;
  if (libraryVersion < LEAST_LIBRARY_VERSION) throw needsFfmpeg(`this is ${report.program_version.version}`);

  const picture = streams.find((each) => each.codec_type === "video" && !each.disposition.attached_pic);
  if (!picture)
    throw new KakudaiError("unsupported-format", "The file has no video track.", { reason: "not-a-picture" });
  const stored = report.pixel_formats.find(({ name }) => name === picture.pix_fmt);
  if (!stored && log) throw damagedAt(0, causeIn(log));
  if (!stored || picture.side_data_list?.some((each) => each.dv_profile === DOLBY_ONLY_PROFILE)) {
    const codec = stored ? "Dolby Vision of profile 5" : (picture.codec_name ?? "this video's codec");
    throw new KakudaiError("unsupported-format", `ffmpeg cannot decode ${codec}.`, {
      reason: "codec-missing",
    });
  }
  const canSeek = /^(mov|matroska)/.test(format.format_name);
  const hasAlphaStream = Object.entries(picture.tags ?? {}).some((tag) => /^alpha_mode,1$/i.test(tag.join()));
  return {
    path,
    libraryVersion,
    streams,
    picture,
    tags: format.tags ?? {},
    origin: canSeek ? 0 : Number(format.start_time ?? 0),
    canSeek,
    hasAlpha: hasAlphaStream || Boolean(stored.flags.alpha && !stored.flags.palette),
    ...formOf(picture, stored),
  };
}

/** Goes through the packets without decoding, and so refuses a file that is cut short before any work. */
export async function countFrames(video: Video, span: Span, signal: AbortSignal): Promise<FrameCount> {
  const shown = [
    "-select_streams",
    `${video.picture.index}`,
    "-show_entries",
    "packet=pts,dts,duration,flags",
  ];
  const { child, ended } = start(
    "ffprobe",
    [...shown, "-of", "csv=p=0", ...inputArguments(video.path)],
    signal,
  );
  const logging = text(child.stderr);
  const tick = quotientOf(video.picture.time_base);
  const count = new FrameCount(span);
  for await (const line of createInterface({ input: child.stdout })) {
    const [pts, dts, duration, flags] = line.split(",");
    const time = Number(pts === "N/A" ? dts : pts) * tick - video.origin;
    // D marks what an edit list leaves out.
    if (flags && !flags.includes("D") && !Number.isNaN(time)) count.add(time, Number(duration) * tick);
  }
  const [succeeded, log] = await Promise.all([ended, logging]);
  const isCut = /partial file|ended prematurely|exceeds containing master/.test(log);
  if (!succeeded) throw damagedAt(count.end, causeIn(log));
  if (isCut && span.end > count.lastTime) throw damagedAt(count.end, "the rest of the file is missing");
  // Where frames are stored out of order, only the track's length tells how long the last one lasts.
  const { start_time: startTime, duration } = video.picture;
  if (video.canSeek && duration && !isCut) count.endAt(Number(startTime ?? 0) + Number(duration));
  return count;
}
