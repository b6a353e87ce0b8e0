import { nextTask } from "../../api/platform.ts";
import type { JobEvent } from "../../api/protocol.ts";
import type { Notice, Progress, Timings } from "../../api/types.ts";
import type { JobContext } from "../context.ts";

type ProgressStage = Progress["stage"];

const STAGES: ProgressStage[] = ["decode", "load", "prepare", "infer", "encode"];
/** Progress comes no more often than a screen could show it. */
const REPORT_MILLISECONDS = 25;

/** One call as it runs: its cancellation, its events and where its time goes. */
export class JobMonitor implements JobContext {
  readonly signal: AbortSignal;
  readonly send: (event: JobEvent, transfer?: ArrayBuffer[]) => void;
  readonly notices: Notice[] = [];
  readonly #timings: Timings = { load: 0, decode: 0, prepare: 0, infer: 0, encode: 0, total: 0 };
  #stage: ProgressStage = "decode";
  #part = { start: 0, share: 1 };
  #since = performance.now();
  #reported: (Progress & { at: number }) | undefined;

  constructor(signal: AbortSignal, send: JobMonitor["send"]) {
    this.signal = signal;
    this.send = send;
  }

  async yield(): Promise<void> {
    await nextTask();
    this.signal.throwIfAborted();
  }

  notify(notice: Notice): void {
    if (!this.notices.some(({ code }) => code === notice.code)) this.notices.push(notice);
  }

  /** The time from now on counts for this stage. */
  chargeTo(stage: ProgressStage): void {
    const now = performance.now();
    this.#timings[this.#stage] += now - this.#since;
    this.#stage = stage;
    this.#since = now;
  }

  begin(stage: ProgressStage): void {
    this.chargeTo(stage);
    this.report(stage, 0);
  }

  /** What is reported of inference from now on is of this part of the whole. */
  startPart(start: number, share: number): void {
    this.#part = { start, share };
  }

  /** Drops what would be too soon or no advance, but never the start or the end of a stage. */
  report(stage: ProgressStage, ofPart: number): void {
    const fraction = stage === "infer" ? this.#part.start + this.#part.share * ofPart : ofPart;
    const at = performance.now();
    const last = this.#reported;
    if (last && STAGES.indexOf(stage) < STAGES.indexOf(last.stage)) return;
    const soon = last && fraction < 1 && at - last.at < REPORT_MILLISECONDS;
    if (last?.stage === stage && (soon || fraction <= last.fraction)) return;
    const progress = { stage, fraction: Math.min(fraction, 1) };
    this.#reported = { ...progress, at };
    this.send({ kind: "progress", progress });
  }

  /** The total is left to the caller's thread, which sees the messages' time too. */
  timings(): Timings {
    this.chargeTo(this.#stage);
    return this.#timings;
  }
}
