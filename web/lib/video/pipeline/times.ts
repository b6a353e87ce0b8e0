/** Times in a video. All are in seconds, as a player shows the source. */

import { KakudaiError, type RawFrame } from "kakudai";

/** Times that have passed through microseconds or a user's decimals count as equal within this. */
export const TIME_TOLERANCE = 1e-4;

const RATE_OF_ONE_FRAME = 25;
/** A frame before 0 is one that an edit list hides. It counts only if it goes on showing for this long. */
const HIDDEN_FRAME_SECONDS = 0.1;

export interface TimedFrame {
  frame: RawFrame;
  time: number;
}

export interface Span {
  start: number;
  end: number;
}

export function formatTime(seconds: number): string {
  const tenths = Math.floor(Math.max(seconds, 0) * 10 + TIME_TOLERANCE);
  const [hours, minutes] = [Math.floor(tenths / 36_000), Math.floor(tenths / 600) % 60];
  const rest = ((tenths % 600) / 10).toFixed(1).padStart(4, "0");
  return hours > 0 ? `${hours}:${String(minutes).padStart(2, "0")}:${rest}` : `${minutes}:${rest}`;
}

export function damagedAt(seconds: number, cause: string): KakudaiError {
  const advice = seconds > 0 ? "Copy it again, or upscale only what comes before." : "Copy it again.";
  return new KakudaiError(
    "bad-picture",
    `The video is cut short or damaged at ${formatTime(seconds)} (${cause}). ${advice}`,
  );
}

export function nothingWithin({ start }: Span, duration: number): KakudaiError {
  return new KakudaiError(
    "bad-option",
    `The video has no frame from ${formatTime(start)} to the chosen end. It lasts until ${formatTime(duration)}.`,
  );
}

/** The frames that are shown within a span. The one that is showing at its start begins there. */
export async function* shownWithin<Timed extends { time: number }>(
  frames: AsyncIterable<Timed>,
  { start, end }: Span,
): AsyncGenerator<Timed> {
  let showing: Timed | undefined;
  for await (const timed of frames) {
    if (timed.time < start - TIME_TOLERANCE) {
      showing = timed;
      continue;
    }
    if (showing && timed.time > (start > 0 ? start + TIME_TOLERANCE : HIDDEN_FRAME_SECONDS))
      yield { ...showing, time: start };
    showing = undefined;
    if (timed.time >= end - TIME_TOLERANCE) return;
    yield timed;
  }
  if (showing) yield { ...showing, time: start };
}

/** Counts the frames within a span from a video's packets, in any order, and finds where the video ends. */
export class FrameCount {
  frames = 0;
  /** When its last frame starts. */
  lastTime = Number.NEGATIVE_INFINITY;
  readonly #span: Span;
  #all = 0;
  #firstTime = Number.POSITIVE_INFINITY;
  #lastDuration = 0;

  constructor(span: Span) {
    this.#span = span;
  }

  add(time: number, duration: number): void {
    if (time >= this.#span.start - TIME_TOLERANCE && time < this.#span.end - TIME_TOLERANCE) this.frames++;
    this.#all++;
    this.#firstTime = Math.min(this.#firstTime, time);
    if (time > this.lastTime) [this.lastTime, this.#lastDuration] = [time, duration];
  }

  endAt(time: number): void {
    if (time > this.lastTime) this.#lastDuration = time - this.lastTime;
  }

  /** The mean of the whole video. */
  get framesPerSecond(): number {
    return this.lastTime > this.#firstTime
      ? (this.#all - 1) / (this.lastTime - this.#firstTime)
      : RATE_OF_ONE_FRAME;
  }

  /** Matroska need not say how long a frame lasts. The last is then taken to be like the average one. */
  get end(): number {
    const duration = this.#lastDuration > 0.001 ? this.#lastDuration : 1 / this.framesPerSecond;
    return Math.max(this.lastTime + duration, 0);
  }
}
