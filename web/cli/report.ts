import { type Notice, noiseKind } from "kakudai";
import { describeExtras } from "../lib/video/pipeline/extras.ts";
import type { Flags } from "./flags.ts";
import { STANDARD_STREAM } from "./paths.ts";
import { SEVERAL_IN_PIPE } from "./read-input.ts";
import type { Outcome } from "./task.ts";
import type { Task } from "./task-list.ts";
import { printable, printLine } from "./terminal.ts";

/** Tells the user how each file went, and how the batch did. */
export class Report {
  readonly counts = { upscaled: 0, skipped: 0, failed: 0 };
  /** For the last picture, so that a batch does not repeat it. */
  #whyNoGpu: string | undefined;
  readonly #flags: Flags;
  readonly #seenNotices = new Set<string>();

  constructor(flags: Flags) {
    this.#flags = flags;
  }

  add({ path, output }: Task, outcome: Outcome): void {
    if (this.#flags.json) {
      const stream = output === STANDARD_STREAM ? process.stderr : process.stdout;
      stream.write(`${printable(JSON.stringify({ input: path, output, ...outcome }))}\n`);
    }
    if ("error" in outcome) {
      this.counts.failed++;
      const { message } = outcome.error;
      const isNamed = path === STANDARD_STREAM || printable(message).includes(printable(path));
      printLine(isNamed ? `kakudai: ${message}` : `kakudai: ${path}: ${message}`);
    } else if ("skipped" in outcome) {
      this.counts.skipped++;
      if (outcome.archive)
        printLine(`${path}: skipped, as it is an archive. Only one that -i names is opened.`);
      else if (outcome.skipped === "not-a-picture") printLine(`${path}: skipped, as it is not a picture`);
      else if (this.#flags.verbose) printLine(`${path}: skipped, as ${output} exists`);
    } else if ("pages" in outcome) {
      const { pages, failures, notices } = outcome;
      this.counts[failures.length > 0 ? "failed" : "upscaled"]++;
      for (const notice of notices) this.#notice(path, notice);
      for (const { message } of failures)
        printLine(`kakudai: ${path}: ${message} That page was kept as it was.`);
      if (this.#flags.verbose) printLine(`${path} -> ${output} done (${pages.length} pages)`);
    } else {
      const { width, height, model, noise, passes, gpu, whyNoGpu, engineRefusal, timings, notices } = outcome;
      this.counts[notices.includes(SEVERAL_IN_PIPE) ? "failed" : "upscaled"]++;
      for (const notice of notices) this.#notice(path, notice);
      if ("dropped" in outcome && outcome.dropped.length > 0)
        printLine(`${path}: left out ${describeExtras(outcome.dropped)}`);
      if ("resumedFrames" in outcome && outcome.resumedFrames > 0)
        printLine(`${path}: went on after the ${outcome.resumedFrames} frames that were finished`);
      const kind = passes > 0 ? noiseKind(model, noise) : "none";
      const level = kind === "graded" ? noise : `${noise} (${kind})`;
      const family = outcome.architecture ? ` (${outcome.architecture} ${outcome.modelScale}×)` : "";
      const details = `${width}×${height}, ${model}${family}, noise ${level}, ${gpu ? `${gpu}, ` : ""}${(timings.total / 1000).toFixed(1)} s`;
      if (this.#flags.verbose) printLine(`${path} -> ${output} done (${details})`);
      if (this.#flags.verbose && whyNoGpu && whyNoGpu !== this.#whyNoGpu)
        printLine(`No GPU was used: ${whyNoGpu}`);
      this.#whyNoGpu = whyNoGpu;
      if (this.#flags.verbose && engineRefusal)
        printLine(`${model} ran on ONNX Runtime, which is slower: ${engineRefusal}`);
    }
  }

  summarise(fileCount: number): void {
    const { upscaled, skipped, failed } = this.counts;
    const counts = { ...this.counts, "not tried": fileCount - upscaled - skipped - failed };
    const parts = Object.entries(counts).filter(([, count]) => count > 0);
    if (fileCount > 1) printLine(parts.map(([state, count]) => `${count} ${state}`).join(", "));
  }

  /** The same notice for a thousand files would bury the failures. But each file that loses frames unasked is named. */
  #notice(path: string, { code, message }: Notice): void {
    const isLoss = code === "first-frame" && this.#flags.frames !== "first";
    if (this.#flags.verbose || isLoss || !this.#seenNotices.has(message)) printLine(`${path}: ${message}`);
    this.#seenNotices.add(message);
  }
}
