import type { InferenceSession } from "onnxruntime-web";
import { unlessAborted } from "../../../api/abort.ts";
import type { Size } from "../../../api/types.ts";
import type { JobContext } from "../../context.ts";
import type { Core, OnnxDescription } from "../../core/core.ts";
import type { LoadedNetwork } from "../backend.ts";
import { writeOnnx } from "./onnx-writer.ts";
import { loadRuntime, type Runtime, type RuntimeName } from "./runtime.ts";
import { type OnnxModel, OrtSession } from "./session.ts";

/** One job uses up to four networks: for colour and for alpha, in its first pass and in the later ones. */
const KEPT_SESSIONS = 4;

/** The names that wasm/graph/writer/onnx_writer.h promises. */
const WRITTEN: OnnxDescription = {
  input: "input",
  output: "output",
  float16: false,
  channelsLast: false,
  channels: 0,
  height: 0,
  width: 0,
  batchName: "",
  heightName: "height",
  widthName: "width",
};

/** Which of a network's sessions is meant. */
export interface Variant {
  /** The only size that it takes, if there is one. */
  size?: Size;
  float16?: boolean;
}

/** One of ONNX Runtime Web's execution providers: loaded at first need, with its latest sessions. */
export class Provider {
  readonly #core: Core;
  readonly #name: RuntimeName;
  readonly #config: InferenceSession.ExecutionProviderConfig;
  /** The latest used comes last. */
  readonly #sessions = new Map<string, OrtSession>();
  #runtime: Promise<Runtime> | undefined;

  /** Without a device it is the CPU's. */
  constructor(core: Core, device?: GPUDevice) {
    this.#core = core;
    this.#name = device ? "ort-webgpu" : "ort-wasm";
    this.#config = device ? { name: "webgpu", device } : "wasm";
  }

  /** A session that the caller releases. */
  async build(model: OnnxModel, size: Size | undefined, context: JobContext): Promise<OrtSession> {
    return OrtSession.build(await unlessAborted(this.#load(), context.signal), this.#config, model, size);
  }

  async version(): Promise<string> {
    return (await this.#load()).env.versions.common;
  }

  #load(): Promise<Runtime> {
    // The GPU's build only hands out work, so it gets no pool of its own.
    this.#runtime ??= loadRuntime(this.#name, this.#name === "ort-wasm" ? this.#core.threads : 1).catch(
      (error) => {
        this.#runtime = undefined;
        throw error;
      },
    );
    return this.#runtime;
  }

  /** A kept session, which is good until the next call. */
  async session(
    network: LoadedNetwork,
    { size, float16 = false }: Variant,
    context: JobContext,
  ): Promise<OrtSession> {
    const key = [network.key, size?.width, size?.height, float16].join();
    let session = this.#sessions.get(key);
    this.#sessions.delete(key);
    if (!session) {
      await this.#evictOldest();
      session = await this.build(
        await unlessAborted(this.#modelOf(network, float16), context.signal),
        size,
        context,
      );
    }
    this.#sessions.set(key, session);
    return session;
  }

  async #evictOldest(): Promise<void> {
    for (const [key, session] of this.#sessions) {
      if (this.#sessions.size < KEPT_SESSIONS) return;
      this.#sessions.delete(key);
      await session.release();
    }
  }

  async #modelOf({ graph, onnx }: LoadedNetwork, float16: boolean): Promise<OnnxModel> {
    if (onnx) return { bytes: onnx, description: this.#core.describeOnnx(onnx) };
    return { bytes: await writeOnnx(graph!, { frozenGates: true, float16 }), description: WRITTEN };
  }
}
