import { getFloat16, setFloat16 } from "@petamoriken/float16";
import type { InferenceSession, Tensor } from "onnxruntime-web";
import { crashed, KakudaiError, messageOf, outOfMemory } from "../../../api/errors.ts";
import type { Size } from "../../../api/types.ts";
import type { OnnxDescription } from "../../core/core.ts";
import type { Planes } from "../planes.ts";
import { fromChannelsLast, toChannelsLast, withOpaqueAlpha, withoutAlpha } from "./conversions.ts";
import type { Runtime } from "./runtime.ts";

export interface OnnxModel {
  bytes: Uint8Array;
  description: OnnxDescription;
}

/** Status codes and places in its own source, which ONNX Runtime puts before the reason for a failure. */
const BEFORE_REASON = /^.*(ERROR_MESSAGE:|\[ONNXRuntimeError\] : \d+ : \w+ :) /s;

/** Gives a failure inside ONNX Runtime its code. */
async function guarded<T>(work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    const message = messageOf(error);
    // After a trap or a failed start, only a new worker has a working runtime.
    if (error instanceof WebAssembly.RuntimeError || message.includes("no available backend"))
      throw crashed(message);
    if (/bad_alloc|failed to allocate/i.test(message)) throw outOfMemory();
    throw new KakudaiError("backend-failed", `ONNX Runtime failed: ${message.replace(BEFORE_REASON, "")}`);
  }
}

function toHalves(values: Float32Array): Uint16Array {
  const view = new DataView(new ArrayBuffer(2 * values.length));
  for (const [index, value] of values.entries()) setFloat16(view, 2 * index, value, true);
  return new Uint16Array(view.buffer);
}

function toFloats(tensor: Tensor): Float32Array {
  if (tensor.type === "float32") return tensor.data as Float32Array;
  const { buffer, byteOffset } = tensor.data as Uint16Array;
  const view = new DataView(buffer, byteOffset);
  return new Float32Array(tensor.size).map((_, index) => getFloat16(view, 2 * index, true));
}

function toPlanes(tensor: Tensor, channelsLast: boolean): Planes {
  const [batch, ...rest] = tensor.dims;
  // A file that takes its channels last may still give them first.
  const isLast = channelsLast && rest[2]! <= 4 && rest[0]! > 4;
  const [channels = 0, height = 0, width = 0] = isLast ? [rest[2], rest[0], rest[1]] : rest;
  if (tensor.dims.length !== 4 || batch !== 1 || (tensor.type !== "float32" && tensor.type !== "float16")) {
    const found = `${tensor.type} [${tensor.dims.join(", ")}]`;
    throw new KakudaiError(
      "unsupported-model",
      `its output is ${found}, not floats [1, channels, height, width]`,
    );
  }
  const planes = { channels, height, width, values: toFloats(tensor) };
  return isLast ? fromChannelsLast(planes) : planes;
}

function fixedDimensions(description: OnnxDescription, size: Size | undefined): Record<string, number> {
  const { batchName, heightName, widthName } = description;
  const sides = size ? { [heightName]: size.height, [widthName]: size.width } : {};
  return Object.fromEntries(Object.entries({ [batchName]: 1, ...sides }).filter(([name]) => name));
}

/** A model that ONNX Runtime has built, for tiles of one size or of any. */
export class OrtSession {
  readonly #runtime: Runtime;
  readonly #session: InferenceSession;
  readonly #description: OnnxDescription;

  static async build(
    runtime: Runtime,
    provider: InferenceSession.ExecutionProviderConfig,
    { bytes, description }: OnnxModel,
    size?: Size,
  ): Promise<OrtSession> {
    const options: InferenceSession.SessionOptions = {
      executionProviders: [provider],
      graphOptimizationLevel: "all",
      freeDimensionOverrides: fixedDimensions(description, size),
      logSeverityLevel: 4,
    };
    return new OrtSession(
      runtime,
      await guarded(() => runtime.InferenceSession.create(bytes, options)),
      description,
    );
  }

  private constructor(runtime: Runtime, session: InferenceSession, description: OnnxDescription) {
    this.#runtime = runtime;
    this.#session = session;
    this.#description = description;
  }

  /** `white` is what a network of four channels gets as its alpha. */
  async run(tile: Planes, gates: Float32Array = new Float32Array(), white = 1): Promise<Planes> {
    const { Tensor } = this.#runtime;
    const { input, output, float16, channelsLast } = this.#description;
    const takesAlpha = this.#description.channels === 4;
    const planes = takesAlpha ? withOpaqueAlpha(tile, white) : tile;
    const { channels, height, width } = planes;
    const values = channelsLast ? toChannelsLast(planes) : planes.values;
    const dims = channelsLast ? [1, height, width, channels] : [1, channels, height, width];
    const feeds = {
      [input]: float16 ? new Tensor("float16", toHalves(values), dims) : new Tensor(values, dims),
      ...(gates.length > 0 && { gates: new Tensor(gates, [1, gates.length, 1, 1]) }),
    };
    const results = await guarded(() => this.#session.run(feeds, [output], { logSeverityLevel: 4 }));
    const result = toPlanes(results[output]!, channelsLast);
    return takesAlpha && result.channels === 4 ? withoutAlpha(result) : result;
  }

  release(): Promise<void> {
    return this.#session.release();
  }
}
