import { whenAborted } from "../api/abort.ts";
import { crashed, type ErrorCode, KakudaiError, loadFailure, messageOf } from "../api/errors.ts";
import type { Answer, Argument, JobEvent, Method, Outcome, StartUp } from "../api/protocol.ts";
import { spawn, type Thread } from "./spawn.ts";

/** After these, the worker's heap cannot be trusted or is best given back. */
const FATAL: ErrorCode[] = ["crashed", "out-of-memory", "internal"];
/** Codecs and ONNX Runtime Web cannot be interrupted. A cancelled job that takes longer loses its worker. */
const STOP_MILLISECONDS = 10_000;
/** A start that stalls gives no error. It is made once more, and then has time for a slow network. */
const START_MILLISECONDS = { first: 20_000, second: 120_000 };

/** The worker was given up through no fault of this call, which can be made again. */
export class Interrupted extends Error {}

export interface CallOptions {
  transfer?: (ArrayBuffer | MessagePort)[];
  /** Asks the worker to stop. The call settles only when it has. */
  signal?: AbortSignal;
  onEvent?: (event: JobEvent) => void;
  /** From its first event, the call has this long. It then fails with the error, and the worker is replaced. */
  deadline?: { seconds: number; error(): Error };
}

interface Pending extends CallOptions {
  resolve(answer: unknown): void;
  reject(reason: unknown): void;
  method: Method;
  hasBegun?: boolean;
  timer?: ReturnType<typeof setTimeout>;
}

/** Calls into one worker, for as long as that lives. */
export class Connection {
  readonly started: Promise<Answer<"start">>;
  readonly #thread: Thread;
  readonly #pending = new Map<number, Pending>();
  #nextId = 0;
  #hasStarted = false;
  #closedBy: Error | undefined;

  constructor(startUp: StartUp, previous?: Connection) {
    const url = startUp.assetUrls["worker.js"]!;
    try {
      this.#thread = spawn(url, {
        onMessage: (message) => this.#receive(message),
        onDeath: (cause) => this.close(this.#hasStarted ? crashed(cause) : loadFailure(url, cause)),
      });
    } catch (error) {
      // A content security policy may refuse it outright.
      throw loadFailure(url, messageOf(error));
    }
    this.started = this.call("start", startUp);
    const isSecond = previous !== undefined && !previous.#hasStarted;
    const stall = setTimeout(
      () => this.close(isSecond ? loadFailure(url, "it did not start in time") : new Interrupted()),
      isSecond ? START_MILLISECONDS.second : START_MILLISECONDS.first,
    );
    this.started
      .then(
        () => (this.#hasStarted = true),
        (error) => this.close(error),
      )
      .finally(() => clearTimeout(stall));
  }

  get closed(): boolean {
    return this.#closedBy !== undefined;
  }

  call<M extends Method>(method: M, argument: Argument<M>, options: CallOptions = {}): Promise<Answer<M>> {
    if (this.#closedBy) return Promise.reject(this.#closedBy);
    const id = this.#nextId++;
    this.#thread.post({ id, method, argument }, options.transfer);
    this.#thread.keepAlive(true);
    let overdue: ReturnType<typeof setTimeout> | undefined;
    const replaceWorker = () => {
      // A job that is still wanted may be what keeps the worker from answering.
      const isBusy = [...this.#pending.values()].some(
        (call) => call.method.startsWith("upscale") && call.hasBegun && !call.signal?.aborted,
      );
      if (isBusy) overdue = setTimeout(replaceWorker, STOP_MILLISECONDS);
      else void this.close(new Interrupted());
    };
    const stopListening = whenAborted(options.signal, () => {
      this.#thread.post({ id, method: "cancel" });
      overdue = setTimeout(replaceWorker, STOP_MILLISECONDS);
    });
    let call: Pending;
    const answer = new Promise((resolve, reject) => {
      call = { ...options, method, resolve, reject };
      this.#pending.set(id, call);
    });
    return (answer as Promise<Answer<M>>).finally(() => {
      stopListening();
      clearTimeout(overdue);
      clearTimeout(call.timer);
    });
  }

  /** Ends the worker, and fails the calls that it has not answered. */
  async close(reason: Error): Promise<void> {
    if (this.#closedBy) return;
    this.#closedBy = reason;
    for (const call of this.#pending.values()) call.reject(reason);
    this.#pending.clear();
    await this.#thread.terminate();
  }

  #begin(call: Pending): void {
    const { deadline } = call;
    call.hasBegun = true;
    if (!deadline) return;
    call.timer = setTimeout(() => {
      call.reject(deadline.error());
      void this.close(new Interrupted());
    }, deadline.seconds * 1000);
  }

  #receive(message: { id: number } & (JobEvent | Outcome)): void {
    const call = this.#pending.get(message.id);
    if (!call) return;
    if (message.kind === "progress" || message.kind === "tile") {
      if (!call.hasBegun) this.#begin(call);
      call.onEvent?.(message);
      return;
    }
    this.#pending.delete(message.id);
    this.#thread.keepAlive(this.#pending.size > 0);
    if (message.kind === "done") {
      call.resolve(message.answer);
    } else if (message.kind === "cancelled") {
      call.reject(call.signal?.reason);
    } else {
      call.reject(new KakudaiError(message.code, message.message, { reason: message.reason }));
      if (FATAL.includes(message.code)) void this.close(new Interrupted());
    }
  }
}
