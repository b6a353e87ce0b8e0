/** Chooses one of ffmpeg's encoders, and encodes parts with it. */

import { text } from "node:stream/consumers";
import { isHdr, KakudaiError, type RawFrame } from "kakudai";
import { fractionOf } from "../../lib/video/pipeline/fraction.ts";
import {
  CODEC_LABELS,
  type Codec,
  type Container,
  candidateCodecs,
  quantizerOf,
  type VideoOptions,
} from "../../lib/video/pipeline/options.ts";
import type { PartWriter } from "../../lib/video/pipeline/parts.ts";
import type { FrameCount } from "../../lib/video/pipeline/times.ts";
import { quotientOf, type Video } from "./probe.ts";
import { ffmpegFailed, run, start } from "./programs.ts";
import { fileHeader, frameHeader } from "./raw-matroska.ts";
import type { WorkFolder } from "./work-folder.ts";

/** Their fast settings: at this quality slower ones mostly save bytes, and would take longer than `tiny` does. */
const ENCODERS: Record<Codec, Record<string, string>> = {
  h264: { libx264: "-preset veryfast" },
  hevc: { libx265: "-preset veryfast -x265-params log-level=error -tag:v hvc1" },
  vp9: { "libvpx-vp9": "-b:v 0 -deadline realtime -cpu-used 5 -row-mt 1" },
  av1: { libsvtav1: "-preset 10", "libaom-av1": "-b:v 0 -usage realtime -cpu-used 8 -row-mt 1" },
};
/** Parts are joined by times in microseconds, which rounds back exactly only to a coarser clock. */
const CLOCKS = { coarsest: 10_000, finest: 400_000, usual: 90_000 };

export interface Encoding {
  codec: Codec;
  depth: 8 | 10;
  arguments: string[];
  /** Ticks a second. A multiple of the source's where that can be, so that each frame's time stays exact. */
  clock: number;
  framesPerSecond: number;
  isEven: boolean;
}

export async function chooseEncoder(
  { picture, form }: Video,
  container: Container,
  options: VideoOptions & { signal: AbortSignal },
): Promise<Pick<Encoding, "codec" | "depth" | "arguments">> {
  const codecs = candidateCodecs(container, picture.codec_name ?? "", options);
  // Few devices play H.264 in 10 bits, so another codec goes first for HDR.
  if (isHdr(form.colour) && picture.codec_name !== "h264")
    codecs.sort((a, b) => Number(a === "h264") - Number(b === "h264"));
  for (const codec of codecs) {
    for (const [name, settings] of Object.entries(ENCODERS[codec])) {
      const { output } = await run("ffmpeg", ["-h", `encoder=${name}`], options.signal);
      if (!output.includes("yuv420p")) continue;
      const wantsDepth = isHdr(form.colour) || codec !== "h264" || picture.codec_name === "h264";
      const isDeep = wantsDepth && /P1\d$/.test(form.format) && output.includes("yuv420p10le");
      const quality = ["-crf", `${quantizerOf(codec, options.quality)}`];
      return { codec, depth: isDeep ? 10 : 8, arguments: ["-c:v", name, ...settings.split(" "), ...quality] };
    }
  }
  const names = codecs.map(
    (codec) => `${CODEC_LABELS[codec]} (${Object.keys(ENCODERS[codec]).join(" or ")})`,
  );
  throw new KakudaiError("unsupported-format", `This ffmpeg has no encoder for ${names.join(" or ")}.`, {
    reason: "codec-missing",
  });
}

export function timingOf(
  { picture }: Video,
  count: FrameCount,
): Pick<Encoding, "clock" | "framesPerSecond" | "isEven"> {
  const own = Number(picture.time_base.split("/")[1]);
  const stated = quotientOf(picture.r_frame_rate);
  const isEven = Math.abs(stated / count.framesPerSecond - 1) < 0.05;
  return {
    clock: own > CLOCKS.finest ? CLOCKS.usual : own * Math.ceil(CLOCKS.coarsest / own),
    framesPerSecond: Math.min(Math.max(isEven ? stated : count.framesPerSecond, 1), 240),
    isEven,
  };
}

function encodeArguments(
  { clock, isEven, arguments: codec }: Encoding,
  { colour, pixelAspect = 1 }: RawFrame,
): string[] {
  const { primaries, transfer, matrix } = colour;
  const filters = [
    `setsar=${fractionOf(pixelAspect).join("/")}:max=65535`,
    `setparams=range=tv:color_primaries=${primaries}:color_trc=${transfer}:colorspace=${matrix}`,
  ];
  return [
    ...[
      "-f",
      "matroska",
      "-probesize",
      "32",
      "-i",
      "pipe:0",
      "-vf",
      filters.join(),
      ...codec,
      "-color_range",
      "tv",
    ],
    // With frames out of order at an uneven rate, ffmpeg writes a wrong length for the track.
    ...(isEven ? [] : ["-bf", "0"]),
    ...["-color_primaries", `${primaries}`, "-color_trc", `${transfer}`, "-colorspace", `${matrix}`],
    ...[
      "-fps_mode",
      "passthrough",
      "-enc_time_base",
      `1:${clock}`,
      "-video_track_timescale",
      `${clock}`,
      "-f",
      "mp4",
    ],
  ];
}

/** A part's times start at 0. */
export function startPart(
  encoding: Encoding,
  folder: WorkFolder,
  index: number,
  first: RawFrame,
  signal: AbortSignal,
): PartWriter {
  const name = folder.unfinishedName(index);
  const { child, ended } = start(
    "ffmpeg",
    [...encodeArguments(encoding, first), name],
    signal,
    folder.forPrograms,
  );
  const log = text(child.stderr);
  const failed = async () => ffmpegFailed(`encode ${CODEC_LABELS[encoding.codec]}`, await log);
  let startTime: number | undefined;
  let lastTick = -1;
  child.stdin.write(fileHeader(first, encoding.framesPerSecond));
  return {
    async add(frame, time) {
      startTime ??= time;
      // Encoders refuse two frames at one time.
      lastTick = Math.max(Math.round((time - startTime) * encoding.clock), lastTick + 1);
      child.stdin.write(frameHeader(frame, lastTick / encoding.clock));
      if (await new Promise((resolve) => child.stdin.write(frame.data, resolve))) throw await failed();
    },
    async finish(summary) {
      child.stdin.end();
      if (!(await ended)) throw await failed();
      await folder.keep(index, summary);
    },
    abort: () => child.kill("SIGKILL"),
  };
}
