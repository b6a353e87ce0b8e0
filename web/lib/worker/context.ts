import type { Notice, Progress } from "../api/types.ts";

/** What a long step needs from the job that it serves. */
export interface JobContext {
  readonly signal: AbortSignal;
  /** Lets the worker take messages, and throws if the job was cancelled. */
  yield(): Promise<void>;
  notify(notice: Notice): void;
  report(stage: Progress["stage"], fraction: number): void;
}
