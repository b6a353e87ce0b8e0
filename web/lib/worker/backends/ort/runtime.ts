import type * as Ort from "onnxruntime-web";
import { loadFailure } from "../../../api/errors.ts";
import { isNode } from "../../../api/platform.ts";
import { assetUrl, importAsset, moduleUrl, readAsset } from "../../assets.ts";

export type Runtime = typeof Ort;
export type RuntimeName = "ort-wasm" | "ort-webgpu";

const WASM_MAGIC = "\0asm";
/** It waits for ever for a thread that does not start. */
const START_MILLISECONDS = 60_000;

/**
 * Fetches one of ONNX Runtime Web's two builds. It may hang on a missing file and never recovers from a bad
 * one, so it gets only files that are known to have come.
 */
export async function loadRuntime(name: RuntimeName, threads: number): Promise<Runtime> {
  const [runtime, binary] = await Promise.all([
    importAsset<Runtime>(isNode ? "ort-node.js" : `${name}.js`),
    readAsset(`${name}.wasm`),
    importAsset(`${name}-glue.js`),
  ]);
  if (String.fromCharCode(...binary.subarray(0, WASM_MAGIC.length)) !== WASM_MAGIC) {
    throw loadFailure(assetUrl(`${name}.wasm`), "it is not WebAssembly");
  }
  runtime.env.logLevel = "fatal";
  runtime.env.wasm.numThreads = threads;
  runtime.env.wasm.initTimeout = START_MILLISECONDS;
  runtime.env.wasm.wasmPaths = { mjs: moduleUrl(`${name}-glue.js`) };
  runtime.env.wasm.wasmBinary = binary;
  return runtime;
}
