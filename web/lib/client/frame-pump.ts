import { badOption } from "../api/errors.ts";
import { checkVideoFrame } from "../api/limits.ts";
import { isObject, whole } from "../api/option-rules.ts";
import { bytesOfFrame, type RawFrame } from "../api/raw-frames.ts";

/** One is being enlarged and one waits in the worker, while the caller takes a third. */
const MOST_FRAMES_AHEAD = 3;

export function checkFrame(frame: RawFrame): void {
  const isWhole =
    isObject(frame) &&
    [frame.width, frame.height].every(whole(1).accepts) &&
    isObject(frame.colour) &&
    frame.data instanceof Uint8Array &&
    frame.data.length === bytesOfFrame(frame);
  if (!isWhole)
    throw badOption("A frame must be { data, width, height, format, colour }, and fill its data.");
  checkVideoFrame(frame, "video");
}

/** Carries a video's frames to the worker and its results back. Neither side gets more than a few frames ahead. */
export class FramePump {
  #port: MessagePort | undefined;
  /** Kept, so that a worker that takes a dead one's place can be sent them again. `null` ends the video. */
  readonly #unanswered: (RawFrame | null)[] = [];
  readonly #results: RawFrame[] = [];
  #ahead = 0;
  #hasReadAll = false;
  #wakers: (() => void)[] = [];

  /** Gives the port for a worker, which takes over from any earlier one. */
  connect(): MessagePort {
    this.close();
    const { port1, port2 } = new MessageChannel();
    this.#port = port1;
    port1.onmessage = ({ data }: MessageEvent<RawFrame>) => {
      this.#unanswered.shift();
      this.#results.push(data);
      this.#wake();
    };
    for (const frame of this.#unanswered) port1.postMessage(frame);
    return port2;
  }

  close(): void {
    if (this.#port) this.#port.onmessage = null;
    this.#port?.close();
  }

  /** Resolves once every result is written. */
  async run(
    frames: AsyncIterable<RawFrame> | Iterable<RawFrame>,
    write: (result: RawFrame) => unknown,
    signal: AbortSignal,
  ): Promise<void> {
    signal.addEventListener("abort", () => this.#wake());
    await Promise.all([this.#read(frames, signal), this.#write(write, signal)]);
  }

  async #read(frames: AsyncIterable<RawFrame> | Iterable<RawFrame>, signal: AbortSignal): Promise<void> {
    for await (const frame of frames) {
      checkFrame(frame);
      // A view would take all of its buffer along, and the caller may use that for the next frame.
      this.#send({ ...frame, data: new Uint8Array(frame.data) });
      this.#ahead++;
      await this.#until(() => this.#ahead < MOST_FRAMES_AHEAD, signal);
    }
    this.#send(null);
    this.#hasReadAll = true;
    this.#wake();
  }

  async #write(write: (result: RawFrame) => unknown, signal: AbortSignal): Promise<void> {
    for (;;) {
      await this.#until(() => this.#results.length > 0 || (this.#hasReadAll && this.#ahead === 0), signal);
      const result = this.#results.shift();
      if (!result) return;
      await write(result);
      this.#ahead--;
      this.#wake();
    }
  }

  #send(frame: RawFrame | null): void {
    this.#unanswered.push(frame);
    this.#port?.postMessage(frame);
  }

  async #until(holds: () => boolean, signal: AbortSignal): Promise<void> {
    while (!signal.aborted && !holds()) await new Promise<void>((resolve) => this.#wakers.push(resolve));
    signal.throwIfAborted();
  }

  #wake(): void {
    for (const wake of this.#wakers.splice(0)) wake();
  }
}
