import type { VideoProgress } from "../lib/video/pipeline/options.ts";
import { printable } from "./terminal.ts";

const BAR_COLUMNS = 20;
const REDRAW_MS = 100;
const CLEAR_LINE = "\r\x1b[K";
// With wrapping off, the terminal itself cuts a long name, however wide its characters are.
const WRAPPING_OFF = "\x1b[?7l";
const WRAPPING_ON = "\x1b[?7h";

function formatDuration(milliseconds: number): string {
  const seconds = Math.ceil(milliseconds / 1000);
  if (seconds < 90) return `${seconds} s`;
  const minutes = Math.round(seconds / 60);
  return minutes < 90 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** Replaces the last line of a terminal. Elsewhere it writes nothing. */
export function showStatus(text: string): void {
  if (process.stderr.isTTY)
    process.stderr.write(text ? CLEAR_LINE + WRAPPING_OFF + text + WRAPPING_ON : CLEAR_LINE);
}

/** One line for the whole batch, drawn only where standard error is a terminal. */
export class ProgressBar {
  #remaining: number;
  #finished = 0;
  #fileFraction = 0;
  /** How much of the files so far was done before this run, as a video that is resumed has some. */
  #headStart = 0;
  #startedAt: number | undefined;
  #drawnAt = Number.NEGATIVE_INFINITY;

  constructor(fileCount: number) {
    this.#remaining = fileCount;
  }

  update(name: string, progress: VideoProgress): void {
    const { stage, fraction, framesPerSecond } = progress;
    if (!process.stderr.isTTY) return;
    const now = performance.now();
    // Loading a model happens once, so it is left out of the estimate.
    if (stage !== "load") this.#startedAt ??= now;
    if (stage === "infer" && this.#fileFraction === 0 && "framesPerSecond" in progress)
      this.#headStart += fraction;
    if (stage === "infer") this.#fileFraction = fraction;
    if (now - this.#drawnAt < REDRAW_MS) return;
    this.#drawnAt = now;

    const total = this.#finished + this.#remaining;
    const done = (this.#finished + this.#fileFraction) / total;
    const doneNow = done - this.#headStart / total;
    const elapsed = now - (this.#startedAt ?? now);
    const parts = [
      `[${"#".repeat(Math.floor(done * BAR_COLUMNS)).padEnd(BAR_COLUMNS, "-")}] ${Math.floor(done * 100)}%`,
      stage === "load" && `loading the model ${Math.floor(fraction * 100)}%`,
      framesPerSecond && `${framesPerSecond.toFixed(1)} frames/s`,
      doneNow > 0 && `${formatDuration((elapsed * (1 - done)) / doneNow)} left`,
      total > 1 && `${this.#finished + 1}/${total}`,
      printable(name),
    ];
    showStatus(parts.filter(Boolean).join("  "));
  }

  /** Erases the line. A file that was skipped or failed says nothing about the time that others take. */
  endFile(upscaled: boolean): void {
    this.#remaining--;
    if (upscaled) this.#finished++;
    this.#fileFraction = 0;
    this.#drawnAt = Number.NEGATIVE_INFINITY;
    showStatus("");
  }
}
