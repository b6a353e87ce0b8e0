/** The options of a video's job. The library and the command share everything in this folder. */

import { KakudaiError, type Progress, type UpscaleOptions } from "kakudai";
import { between, type Option, oneOf, show, trueOrFalse, type ValuesOf } from "../../api/option-rules.ts";

export const CODEC_LABELS = { h264: "H.264", hevc: "HEVC", vp9: "VP9", av1: "AV1" };
export type Codec = keyof typeof CODEC_LABELS;

/** The containers that are written, each with the codecs that it holds, in order of preference. */
export const CONTAINERS = {
  mp4: ["h264", "hevc", "av1", "vp9"],
  mov: ["h264", "hevc"],
  webm: ["vp9", "av1"],
  mkv: ["h264", "hevc", "vp9", "av1"],
} satisfies Record<string, Codec[]>;
export type Container = keyof typeof CONTAINERS;

export const isContainer = (name: unknown): name is Container => Object.hasOwn(CONTAINERS, String(name));

const seconds = { ...between(0, Number.MAX_SAFE_INTEGER), expected: "a number of seconds, 0 or more" };

export const videoOptions = {
  container: oneOf<"same" | Container>("same", ...(Object.keys(CONTAINERS) as Container[])),
  codec: {
    ...oneOf<"auto" | Codec>("auto", ...(Object.keys(CODEC_LABELS) as Codec[])),
    flag: { argument: "name", help: "a video's codec; auto (default) keeps the source's" },
  },
  start: { ...seconds, flag: { argument: "time", help: "where to start a video, in seconds or as 1:30" } },
  end: { ...seconds, flag: { argument: "time", help: "where to end it" } },
  dropUnsupported: {
    ...trueOrFalse,
    flag: { help: "leave out a video's tracks and fonts that the output cannot hold" },
  },
};

/** The options of `upscale` that make sense for a video. */
export const SHARED_OPTIONS = [
  "model",
  "noise",
  "scale",
  "width",
  "height",
  "fit",
  "onlyEnlarge",
  "strength",
  "keepColours",
  "palette",
  "tta",
  "tile",
  "edges",
  "backend",
  "region",
  "quality",
  "metadata",
  "signal",
] as const;

export interface VideoProgress extends Progress {
  /** Of this run, once it has finished a few frames. */
  framesPerSecond?: number;
}

export interface VideoOptions
  extends Pick<UpscaleOptions, (typeof SHARED_OPTIONS)[number]>,
    ValuesOf<typeof videoOptions> {
  onProgress?(progress: VideoProgress): void;
}

/** With it, each encoder's loss stays below 40 dB's worth. */
export const DEFAULT_QUALITY = 75;

/** On the scale of 0 to 51 that H.264 and HEVC use, or of 0 to 63 for the others. */
export function quantizerOf(codec: Codec, quality = DEFAULT_QUALITY): number {
  const loss = 1 - quality / 100;
  return Math.round(codec === "h264" || codec === "hevc" ? 4 + 47 * loss : 1 + 62 * loss);
}

export const pickShared = (options: VideoOptions): UpscaleOptions =>
  Object.fromEntries(SHARED_OPTIONS.map((name) => [name, options[name]]));

/** Those that it shares with `upscale` are checked there. */
export function checkVideoOptions(options: VideoOptions): void {
  for (const [name, { accepts, expected }] of Object.entries<Option<unknown>>(videoOptions)) {
    const value = options[name as keyof typeof videoOptions];
    if (value !== undefined && !accepts(value))
      throw new KakudaiError("bad-option", `The option "${name}" must be ${expected}, not ${show(value)}.`);
  }
  if (options.end !== undefined && options.end <= (options.start ?? 0))
    throw new KakudaiError("bad-option", 'The option "end" must be later than "start".');
}

/** The codecs to try for a result, best first: the source's own, and then whatever the container holds. */
export function candidateCodecs(
  container: Container,
  source: string,
  { codec = "auto" }: VideoOptions,
): Codec[] {
  const held: Codec[] = CONTAINERS[container];
  if (codec === "auto") return held.toSorted((a, b) => Number(b === source) - Number(a === source));
  if (held.includes(codec)) return [codec];
  const others = held.map((each) => CODEC_LABELS[each]).join(" or ");
  throw new KakudaiError(
    "bad-option",
    `A .${container} file cannot hold ${CODEC_LABELS[codec]}. Choose ${others}.`,
  );
}
