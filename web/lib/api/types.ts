/** The public interface's types. docs/api.md describes them at length. */

import type { OutputFormat } from "./formats.ts";
import type { ValuesOf } from "./option-rules.ts";
import type { BACKENDS, upscaleOptions } from "./options.ts";
import type { RawFrame } from "./raw-frames.ts";
import type { Bytes, ModelName, NoiseLevel, Size, UserModel } from "./values.ts";

export type { RawFormat, VideoColour } from "./raw-frames.ts";
export type * from "./values.ts";
export type { OutputFormat, RawFrame };

export type BackendName = (typeof BACKENDS)[number];
export type BuildName = "relaxed" | "simd" | "single";

export interface UpscaleOptions extends ValuesOf<typeof upscaleOptions> {}

/** Milliseconds. */
export interface Timings {
  load: number;
  decode: number;
  prepare: number;
  infer: number;
  encode: number;
  total: number;
}

export type NoticeCode =
  | "default-model"
  | "other-scale"
  | "other-noise"
  | "noise-ignored"
  | "single-thread"
  | "first-frame"
  | "cmyk"
  | "flattened"
  | "colour-space-dropped"
  | "tone-mapped"
  | "gain-map-dropped"
  | "metadata-dropped"
  | "gpu-fallback"
  | "odd-model";

/** Something the user should know about a result. `code` is stable, so that a page can translate it. */
export interface Notice {
  code: NoticeCode;
  message: string;
}

export interface UpscaleResult {
  blob: Blob;
  /** Of the first page, where there are several. */
  width: number;
  height: number;
  format: OutputFormat;
  /** The number of frames or pages. */
  frames: number;
  model: string;
  /** A checkpoint's family, such as "ESRGAN", and the scale of one of its passes. */
  architecture?: string;
  modelScale?: number;
  /** How often the model ran. It is 0 where the picture was only resized. */
  passes: number;
  noise: NoiseLevel;
  backend: BackendName;
  /** The name of the GPU that did the work, if one did. */
  gpu?: string;
  /** Why none did, where a model ran. It is for people, and its wording may change. */
  whyNoGpu?: string;
  /** Why the model runs on ONNX Runtime alone, where it does. It names the operator. */
  engineRefusal?: string;
  threads: number;
  notices: Notice[];
  timings: Timings;
}

/** What a file's header says. Sizes are upright. */
export interface PictureInfo {
  format: string;
  width: number;
  height: number;
  /** The level that `noise: "auto"` takes. */
  noise: NoiseLevel;
  frames: number;
  /** Its frames are the pages of a document, and no animation. */
  paged: boolean;
  /** A pixel's width over its height, where that is not 1. */
  pixelAspect?: number;
}

/** 8-bit RGBA with straight alpha, ready for `ImageData`. */
export interface Pixels extends Size {
  data: Uint8ClampedArray<ArrayBuffer>;
}

export interface Frame extends Pixels {
  /** How long it is shown. */
  milliseconds: number;
}

/** An `ImageData` or its like, or what a canvas can draw: an `ImageBitmap`, a canvas, an image element or a `VideoFrame`. */
export type PixelSource =
  | (Size & { data: Uint8Array | Uint8ClampedArray; colorSpace?: string })
  | (Size & ({ close(): void } | { getContext: unknown } | { naturalWidth: number }))
  | { displayWidth: number; displayHeight: number };

export type PixelResult = Omit<UpscaleResult, "blob" | "format"> & Pixels;

export interface FramesOptions extends UpscaleOptions {
  /** The bits of a result's samples. With 8, the default, HDR is tone-mapped. */
  depth?: 8 | 10;
}

export type FramesResult = Omit<UpscaleResult, "blob" | "format">;

export interface ModelInfo {
  name: ModelName;
  installed: boolean;
  /** The levels whose networks are installed. */
  noiseLevels: NoiseLevel[];
  /** Those of them that work offline. */
  keptNoiseLevels: NoiseLevel[];
  /** All of its installed networks work offline. */
  kept: boolean;
  /** The site's list of models could not be fetched, so more may be installed. Ask again later. */
  unsure: boolean;
  /** The back ends that can run it. */
  backends: BackendName[];
}

/** What a user's model turns out to be. */
export interface ModelFacts {
  /** A checkpoint's family. */
  architecture?: string;
  /** Of one pass. */
  scale: number;
  /** For each pixel that a pass is given. 0 where only ONNX Runtime can read the model. */
  multiplyAdds: number;
}

export interface UpscalerOptions {
  threads?: number;
  modelsUrl?: string | URL;
  /** Where the files of dist/lib are, if a bundler has not taken them along. */
  libraryUrl?: string | URL;
  /** With false, the back end "auto" stays on the CPU. */
  gpu?: boolean;
  unstable?: UnstableOptions;
}

/** For tests and benchmarks. These may change in any release. */
export interface UnstableOptions {
  /** Loads this build without probing. */
  build?: BuildName;
  skipFlatAreas?: boolean;
  /** Keeps the engine from using 16-bit products. */
  floatProducts?: boolean;
  maxHeapBytes?: number;
  /** Records how long each of the pool's tasks takes. */
  trace?: boolean;
  /** Whether ONNX Runtime Web's sessions fix the tile's shape. */
  shapes?: "static" | "dynamic";
}

export interface EngineStatistics {
  /** Issued since the worker started. */
  multiplyAdds: number;
  /** Of the last tile that ran layer by layer. */
  layers: { name: string; milliseconds: number; multiplyAdds: number; directMultiplyAdds: number }[];
}

/** For tests and benchmarks. This may change in any release. */
export interface Diagnosis {
  /** The size of the core's heap, which never shrinks. */
  heapBytes: number;
  /** The part of it that is in use, by the allocator's count. */
  allocatedBytes: number;
  engine: EngineStatistics;
  /** With `trace`: each batch of parallel tasks since the last diagnosis, in milliseconds. */
  trace: Float32Array[];
}

export interface Upscaler {
  readonly build: BuildName;
  readonly threads: number;
  upscale(picture: Bytes, options?: UpscaleOptions): Promise<UpscaleResult>;
  upscalePixels(source: PixelSource, options?: UpscaleOptions): Promise<PixelResult>;
  /** Calls `write` with the result of each of a video's frames, in order, and waits for it. */
  upscaleFrames(
    frames: AsyncIterable<RawFrame> | Iterable<RawFrame>,
    write: (result: RawFrame) => unknown,
    options?: FramesOptions,
  ): Promise<FramesResult>;
  /** A video's frame as an upright PNG in sRGB. It does not wait for a running job. */
  stillOfFrame(frame: RawFrame): Promise<Blob>;
  inspect(picture: Bytes, options?: Pick<UpscaleOptions, "signal">): Promise<PictureInfo>;
  /** Loads a user's model, in its turn among the jobs. A job with the same `Blob`s finds it loaded. */
  inspectModel(model: UserModel, options?: Pick<UpscaleOptions, "signal">): Promise<ModelFacts>;
  /** Decodes a frame or page, counted from 0. Reading a `Blob`'s frames in order is quick. */
  readFrame(picture: Bytes, index: number, options?: Pick<UpscaleOptions, "signal">): Promise<Frame>;
  /** Loads and warms up what a job with these options needs, so that it starts at once. */
  prepare(options?: UpscaleOptions): Promise<void>;
  models(): Promise<ModelInfo[]>;
  /** Fetches all of a model's installed networks, for offline use. */
  keepModel(name: ModelName, options?: Pick<UpscaleOptions, "signal" | "onProgress">): Promise<void>;
  diagnose(): Promise<Diagnosis>;
  dispose(): Promise<void>;
}
