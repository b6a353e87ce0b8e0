/** The modules that are loaded on demand. */

import { compileAsset, importAsset } from "../assets.ts";
import type { Decoder, MainModule, SinkSpec } from "../core/core.ts";
import { type CoreModule, translateExceptions } from "../core/exceptions.ts";

/** A file's decoder. The rasters that it gives are the core's, for the caller to delete. */
export type Source = Pick<Decoder, "summary" | "still" | "next" | "milliseconds" | "delete">;

/** As wasm/bindings/on_demand/ binds them. */
export type DecoderModule = Pick<MainModule, "Decoder">;
export interface FileWriter {
  startFrame(spec: SinkSpec): void;
  write(rows: Uint8Array): void;
  finish(): Uint8Array<ArrayBuffer>;
}
export interface EncoderModule {
  FileWriter: new () => FileWriter;
}

const compiled = new Map<string, WebAssembly.Module>();

/**
 * Starts a new instance, for one file. So nothing of a picture is left for the next, not even after a trap, and
 * the codec's heap, which could never shrink, is collected.
 */
async function instantiate<Module>(name: string): Promise<Module> {
  const [glue, module] = await Promise.all([
    importAsset<{ default(options: object): Promise<Module> | Module }>(`${name}.js`),
    compiled.get(name) ?? compileAsset(`${name}.wasm`),
  ]);
  compiled.set(name, module);
  return glue.default({
    locateFile: (file: string) => file,
    instantiateWasm(imports: WebAssembly.Imports, receive: (instance: WebAssembly.Instance) => void) {
      const instance = new WebAssembly.Instance(module, imports);
      receive(instance);
      return instance.exports;
    },
    // Failures become errors. The command's output may be a picture, so nothing is printed.
    print() {},
    printErr() {},
  });
}

/** One of our own modules, whose calls throw KakudaiErrors. */
export async function startModule<Module>(name: string): Promise<Module> {
  return translateExceptions(await instantiate<CoreModule>(name)) as Module;
}
