/** What the codecs' modules offer. */

import type { Decoder, MainModule, SinkSpec } from "../core/core.ts";

/** A file's decoder. The rasters that it gives are the core's, for the caller to free. */
export type FileDecoder = Pick<Decoder, "summary" | "still" | "next" | "milliseconds"> & Disposable;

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
