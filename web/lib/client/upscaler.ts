import { unlessAborted, whenAborted } from "../api/abort.ts";
import { badOption, hasCode, KakudaiError } from "../api/errors.ts";
import { whole } from "../api/option-rules.ts";
import { isNode } from "../api/platform.ts";
import type {
  Answer,
  Argument,
  JobEvent,
  JobRequest,
  Method,
  PictureFile,
  StartUp,
} from "../api/protocol.ts";
import { settingsOf } from "../api/settings.ts";
import type {
  Bytes,
  FramesOptions,
  ModelName,
  PixelResult,
  RawFrame,
  UpscaleOptions,
  UpscaleResult,
  Upscaler,
  UpscalerOptions,
  UserModel,
} from "../api/types.ts";
import { type CallOptions, Connection, Interrupted } from "./connection.ts";
import { type Held, holdModels, holdPicture, nameOf } from "./files.ts";
import { checkFrame, FramePump } from "./frame-pump.ts";
import { holdPixels } from "./pixels.ts";
import { Queue } from "./queue.ts";
import { startUpOf } from "./start-up.ts";

/** Makes a call's argument and names its buffers. A repeated call needs new ones, as they are transferred. */
type Compose<M extends Method> = () => Promise<[Argument<M>, CallOptions["transfer"]]>;

const NO_ARGUMENT = async (): Promise<[undefined, ArrayBuffer[]]> => [undefined, []];

/** Far longer than reading any header takes, once its decoder is loaded. */
const HEADER_SECONDS = 30;

function decoderHangs(name: string | undefined): KakudaiError {
  const message = `The picture is damaged: its decoder was stopped after ${HEADER_SECONDS} seconds. Copy or save it again.`;
  return new KakudaiError("bad-picture", name ? `${name}: ${message}` : message);
}

/** Keeps a worker running: a call that finds it dead starts another. */
class Client {
  readonly #startUp: StartUp;
  readonly #calls = new Set<AbortController>();
  #connection: Connection;
  #disposal: KakudaiError | undefined;

  constructor(startUp: StartUp) {
    this.#startUp = startUp;
    this.#connection = new Connection(startUp);
  }

  /** Resolves once a worker has started. */
  async connect(): Promise<Answer<"start">> {
    for (;;) {
      if (this.#disposal) throw this.#disposal;
      if (this.#connection.closed) this.#connection = new Connection(this.#startUp, this.#connection);
      try {
        return await this.#connection.started;
      } catch (error) {
        if (!(error instanceof Interrupted)) throw error;
      }
    }
  }

  async call<M extends Method>(
    method: M,
    compose: Compose<M>,
    options: CallOptions = {},
  ): Promise<Answer<M>> {
    for (;;) {
      const [argument, transfer] = await compose();
      await this.connect();
      options.signal?.throwIfAborted();
      try {
        return await this.#connection.call(method, argument, { ...options, transfer });
      } catch (error) {
        if (!(error instanceof Interrupted)) throw error;
      }
    }
  }

  /** Safari is reported to trap when shared memory grows, so a job that crashed on threads is tried once without. */
  async upscale<M extends "upscale" | "upscaleFrames">(
    method: M,
    compose: Compose<M>,
    options: CallOptions,
  ): Promise<Answer<M>> {
    const { build } = await this.connect();
    try {
      return await this.call(method, compose, options);
    } catch (error) {
      if (isNode || build === "single" || !hasCode(error, "crashed")) throw error;
      const alone = new Client({
        ...this.#startUp,
        unstable: { ...this.#startUp.unstable, build: "single" },
      });
      try {
        return await unlessAborted(alone.call(method, compose, options), options.signal!);
      } catch (second) {
        throw hasCode(second, "load-failed") ? error : second;
      } finally {
        await alone.dispose();
      }
    }
  }

  /**
   * Runs a job for a caller, whose promise rejects as soon as it is cancelled, disposed of, or one of its
   * callbacks throws. The job itself may take a moment longer to stop.
   */
  async supervise<T>(
    { signal, onProgress, onTile }: UpscaleOptions,
    work: (signal: AbortSignal, onEvent: (event: JobEvent) => void) => Promise<T>,
  ): Promise<T> {
    if (this.#disposal) throw this.#disposal;
    const stop = new AbortController();
    const stopListening = whenAborted(signal, () => stop.abort(signal?.reason));
    const onEvent = (event: JobEvent) => {
      if (stop.signal.aborted) return;
      try {
        if (event.kind === "progress") onProgress?.(event.progress);
        else onTile?.(event.tile);
      } catch (error) {
        stop.abort(error);
      }
    };
    this.#calls.add(stop);
    try {
      return await unlessAborted(work(stop.signal, onEvent), stop.signal);
    } finally {
      this.#calls.delete(stop);
      stopListening();
    }
  }

  dispose(): Promise<void> {
    this.#disposal ??= new KakudaiError("disposed", "This upscaler has been disposed of. Create another.");
    for (const call of this.#calls) call.abort(this.#disposal);
    return this.#connection.close(this.#disposal);
  }
}

/** Starts a worker with the fastest build that runs here. */
export async function createUpscaler(upscalerOptions: UpscalerOptions = {}): Promise<Upscaler> {
  const client = new Client(startUpOf(upscalerOptions));
  const queue = new Queue();

  async function upscale(heldPicture: Held<PictureFile>, options: UpscaleOptions = {}) {
    const settings = settingsOf(options);
    const wantsTiles = options.onTile !== undefined;
    const withModels = holdModels(options.model);
    const compose =
      (heldModels: Held<JobRequest["models"]>): Compose<"upscale"> =>
      async () => {
        const [picture, pictureBuffers] = await heldPicture.read();
        const [models, modelBuffers] = await heldModels.read();
        return [{ picture, models, settings, wantsTiles }, [...pictureBuffers, ...modelBuffers]];
      };
    return client.supervise(options, (stop, onEvent) =>
      queue.run(async (signal) => {
        const start = performance.now();
        const result = await withModels((models) =>
          client.upscale("upscale", compose(models), { signal, onEvent }),
        );
        result.timings.total = performance.now() - start;
        return result;
      }, stop),
    );
  }

  async function upscaleFrames(
    frames: AsyncIterable<RawFrame> | Iterable<RawFrame>,
    write: (result: RawFrame) => unknown,
    { depth = 8, ...options }: FramesOptions = {},
  ) {
    const settings = settingsOf(options);
    if (depth !== 8 && depth !== 10) throw badOption('The option "depth" must be 8 or 10.');
    const withModels = holdModels(options.model);
    const pump = new FramePump();
    const compose =
      (heldModels: Held<JobRequest["models"]>): Compose<"upscaleFrames"> =>
      async () => {
        const [models, buffers] = await heldModels.read();
        const port = pump.connect();
        return [{ models, settings, depth, port }, [port, ...buffers]];
      };
    return client.supervise(options, (stop, onEvent) =>
      queue.run(async (cancelled) => {
        const start = performance.now();
        // A failure on either side stops the other.
        const ended = new AbortController();
        const { signal } = ended;
        const stopListening = whenAborted(cancelled, () => ended.abort(cancelled.reason));
        const pumping = pump.run(frames, write, signal);
        pumping.catch((error) => ended.abort(error));
        try {
          const result = await withModels((models) =>
            client.upscale("upscaleFrames", compose(models), { signal, onEvent }),
          );
          await pumping;
          result.timings.total = performance.now() - start;
          return result;
        } finally {
          ended.abort();
          stopListening();
          pump.close();
        }
      }, stop),
    );
  }

  async function stillOfFrame(frame: RawFrame) {
    checkFrame(frame);
    const copy = { ...frame, data: new Uint8Array(frame.data) };
    return client.call("stillOfFrame", async () => [copy, []]);
  }

  async function inspect(bytes: Bytes, options?: UpscaleOptions) {
    const { read } = holdPicture(bytes);
    const deadline = { seconds: HEADER_SECONDS, error: () => decoderHangs(nameOf(bytes)) };
    return client.supervise({ signal: options?.signal }, (signal) =>
      client.call("inspect", read, { signal, deadline }),
    );
  }

  async function inspectModel(model: UserModel, options?: UpscaleOptions) {
    if (typeof model !== "object" || Array.isArray(model))
      throw badOption("Only a model of your own can be inspected.");
    settingsOf({ model });
    const withModels = holdModels(model);
    return client.supervise({ signal: options?.signal }, (stop) =>
      queue.run((signal) => withModels((held) => client.call("inspectModel", held.read, { signal })), stop),
    );
  }

  async function readFrame(bytes: Bytes, index: number, options?: UpscaleOptions) {
    if (!whole(0).accepts(index)) throw badOption(`A frame's index must be ${whole(0).expected}.`);
    const { id, read } = holdPicture(bytes);
    const withFile: Compose<"readFrame"> = async () => {
      const [picture, buffers] = await read();
      return [{ id, index, picture }, buffers];
    };
    // The worker may still have the file open.
    return client.supervise(
      { signal: options?.signal },
      async (signal) =>
        (await client.call("readFrame", async () => [{ id, index }, []], { signal })) ??
        (await client.call("readFrame", withFile, { signal }))!,
    );
  }

  async function keepModel(name: ModelName, options: UpscaleOptions = {}) {
    settingsOf({ ...options, model: name });
    await client.supervise(options, (signal, onEvent) =>
      client.call("keepModel", async () => [name, []], { signal, onEvent }),
    );
  }

  async function prepare(options: UpscaleOptions = {}) {
    const settings = settingsOf(options);
    const withModels = holdModels(options.model);
    const compose =
      (heldModels: Held<JobRequest["models"]>): Compose<"prepare"> =>
      async () => {
        const [models, buffers] = await heldModels.read();
        return [{ models, settings }, buffers];
      };
    await client.supervise(options, (stop, onEvent) =>
      queue.runInBackground(
        (signal) => withModels((models) => client.call("prepare", compose(models), { signal, onEvent })),
        stop,
      ),
    );
  }

  return {
    ...(await client.connect()),
    upscale: async (bytes, options) => upscale(holdPicture(bytes), options) as Promise<UpscaleResult>,
    upscalePixels: async (source, options) => upscale(holdPixels(source), options) as Promise<PixelResult>,
    upscaleFrames,
    stillOfFrame,
    readFrame,
    prepare,
    keepModel,
    inspect,
    inspectModel,
    models: () => client.call("models", NO_ARGUMENT),
    diagnose: () => client.call("diagnose", NO_ARGUMENT),
    dispose: () => client.dispose(),
  };
}
