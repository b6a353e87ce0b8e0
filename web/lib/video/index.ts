/** `kakudai/video`: MP4, MOV, WebM and MKV through a browser's own codecs. docs/video.md describes it. */

// First, because classes name their `[Symbol.dispose]` methods as their modules load.
import "../api/dispose-symbol.ts";
import { isHdr, KakudaiError, type Size, type Upscaler } from "kakudai";
import { codecOf, frameAt, runVideoJob, type VideoResult } from "./job.ts";
import { sortSound } from "./joining.ts";
import { type PartStore, withTemporaryStore } from "./part-store.ts";
import type { Extra } from "./pipeline/extras.ts";
import {
  type Container,
  checkVideoOptions,
  SHARED_OPTIONS,
  type VideoOptions,
  videoOptions,
} from "./pipeline/options.ts";
import { VideoSource } from "./source.ts";

export type { VideoPart } from "./encoding.ts";
export type { VideoProgress } from "./pipeline/options.ts";
export { type Extra, type PartStore, type VideoOptions, type VideoResult, videoOptions };

/** Counting all frames of a long Matroska file would read the whole of it. */
const MOST_COUNTED_FRAMES = 5000;

export interface VideoInfo extends Size {
  /** So that `outputSize` takes it as it is. */
  isVideo: true;
  container: Container;
  codec: string;
  pixelAspect: number;
  /** When its last frame ends, in seconds. */
  duration: number;
  /** An estimate above 5,000. */
  frames: number;
  hdr: boolean;
  soundTracks: number;
  /** What a result in the same container would lose. */
  unsupported: Extra[];
}

/** Opens a file for `work`, and puts its name before any error's message. */
async function withSource<T>(file: Blob, work: (source: VideoSource) => Promise<T>): Promise<T> {
  if (!(file instanceof Blob)) throw new KakudaiError("bad-option", "The video must be a File or a Blob.");
  try {
    using source = await VideoSource.open(file);
    return await work(source);
  } catch (error) {
    if (!(error instanceof KakudaiError && "name" in file)) throw error;
    throw new KakudaiError(error.code, `${file.name}: ${error.message}`, { reason: error.reason });
  }
}

/** It refuses a video that this browser cannot upscale. Sizes are upright. */
export function inspectVideo(file: Blob): Promise<VideoInfo> {
  return withSource(file, async (source) => {
    const { container, track, traits, structure } = source;
    const whole = { start: 0, end: structure.end ?? Number.POSITIVE_INFINITY };
    const { count, isComplete } = await source.count(whole, undefined, MOST_COUNTED_FRAMES);
    const duration = Math.min(
      isComplete ? count.end : Math.max(await track.computeDuration(), count.end),
      whole.end,
    );
    const { copied, lost } = await sortSound(source, container);
    return {
      isVideo: true,
      container,
      codec: await codecOf(source),
      ...source.size,
      pixelAspect: traits.pixelAspect,
      duration,
      frames: isComplete ? count.frames : Math.round((count.frames * duration) / count.end),
      hdr: isHdr(traits.colour),
      soundTracks: copied.length + lost.length,
      unsupported: [...source.extras, ...lost],
    };
  });
}

/** The frame that shows at a time, as an upright PNG in sRGB. */
export function readVideoFrame(upscaler: Upscaler, file: Blob, seconds: number): Promise<Blob> {
  return withSource(file, async (source) => upscaler.stillOfFrame(await frameAt(source, seconds)));
}

const KNOWN_OPTIONS = [...SHARED_OPTIONS, ...Object.keys(videoOptions), "onProgress", "parts"];

/** Writes the result to `destination` from front to back, and closes or aborts that. */
export async function upscaleVideo(
  upscaler: Upscaler,
  file: Blob,
  destination: WritableStream<Uint8Array>,
  options: VideoOptions & { parts?: PartStore } = {},
): Promise<VideoResult> {
  const writer = destination.getWriter();
  try {
    const unknown = Object.keys(options).find((name) => !KNOWN_OPTIONS.includes(name));
    if (unknown) {
      const message = `There is no option "${unknown}" for video. The options are ${KNOWN_OPTIONS.join(", ")}.`;
      throw new KakudaiError("bad-option", message);
    }
    checkVideoOptions(options);
    const result = await withSource(file, (source) => {
      const run = (store: PartStore) =>
        runVideoJob(upscaler, source, (bytes) => writer.write(bytes), store, options);
      return options.parts ? run(options.parts) : withTemporaryStore(run);
    });
    await writer.close();
    return result;
  } catch (error) {
    await writer.abort(error).catch(() => undefined);
    throw error;
  }
}
