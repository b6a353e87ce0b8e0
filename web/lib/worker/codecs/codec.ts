import type { Size } from "../../api/types.ts";
import { compileAsset, importAsset } from "../assets.ts";

/** What a codec decoded: interleaved grey or RGB, with or without alpha. */
export interface Samples {
  size: Size;
  channels: number;
  data: Uint8Array | Uint8ClampedArray | Uint16Array;
}

/** A whole picture. An encoder leaves out alpha that is opaque. */
export interface EncoderInput extends Size {
  rgba: Uint8Array<ArrayBuffer>;
  grey: boolean;
  quality?: number;
}

/** The parts of a format that are loaded on demand. Its file in wasm/codecs/ does the rest. */
export interface Codec {
  decode?(frame: Uint8Array<ArrayBuffer>, depth: number): Promise<Samples>;
  /** Gives null where it fails. */
  encode?(input: EncoderInput): Promise<Uint8Array | null>;
}

export function fromRgba(image: (Size & { data: Uint8ClampedArray | Uint16Array }) | null): Samples {
  if (!image) throw new Error("the codec refused it");
  return { size: { width: image.width, height: image.height }, channels: 4, data: image.data };
}

type Factory<Module> = (options: object) => Promise<Module>;

/**
 * Starts a new instance of a codec, for one picture. So a trap leaves nothing behind for the next job, and the
 * codec's heap, which could never shrink, is collected.
 */
export async function startCodec<Module>(name: string): Promise<Module> {
  const [glue, module] = await Promise.all([
    importAsset<{ default: Factory<Module> }>(`${name}.js`),
    compileAsset(`${name}.wasm`),
  ]);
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
