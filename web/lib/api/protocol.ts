/** The messages between an upscaler and its worker. */

import type { ErrorCode, ErrorReason } from "./errors.ts";
import type { Settings } from "./settings.ts";
import type {
  BuildName,
  Diagnosis,
  Frame,
  FramesResult,
  ModelFacts,
  ModelInfo,
  ModelName,
  ModelTraits,
  PictureInfo,
  PixelResult,
  Progress,
  RawFrame,
  Size,
  Tile,
  UnstableOptions,
  UpscaleResult,
} from "./types.ts";

type Content = Uint8Array<ArrayBuffer>;

export interface StartUp {
  assetUrls: Record<string, string>;
  threads: number;
  /** It ends in a slash. Absent for Node's usual folder. */
  modelsUrl: string | undefined;
  gpu: boolean;
  unstable: UnstableOptions;
}

export interface PictureFile {
  /** The same for the same Blob, whose decoded picture the worker may still have. */
  id: number;
  name: string | undefined;
  content: Content;
  /** Where the content is bare RGBA. So is the result then. */
  size?: Size;
  /** Where bare RGBA is not sRGB. */
  isDisplayP3?: boolean;
}

export type ModelFiles = { onnx: Content } | { checkpoint: Content } | { param: Content; bin: Content };

/** A user's own model. */
export interface SentModel extends ModelTraits {
  /** The same for the same Blobs. */
  id: string;
  name: string;
  /** Left out where an earlier call sent them. */
  files?: ModelFiles;
}

/** The answer of a worker that does not have a model whose files were left out. */
export type SendModel = "send-model";

export interface JobRequest {
  /** In the order in which they run. Empty for the default. */
  models: (ModelName | SentModel)[];
  settings: Settings;
}

export interface UpscaleRequest extends JobRequest {
  picture: PictureFile;
  wantsTiles: boolean;
}

export interface FramesRequest extends JobRequest {
  /** Brings each `RawFrame` and then `null`, and takes a result for each. */
  port: MessagePort;
  depth: 8 | 10;
}

/** What a worker can do. It is given one `upscale`, `upscaleFrames`, `prepare` or `inspectModel` at a time, and the others at any time. */
export interface Calls {
  start(startUp: StartUp): { build: BuildName; threads: number };
  upscale(request: UpscaleRequest): UpscaleResult | PixelResult | SendModel;
  upscaleFrames(request: FramesRequest): FramesResult | SendModel;
  stillOfFrame(frame: RawFrame): Blob;
  prepare(request: JobRequest): undefined | SendModel;
  inspectModel(models: JobRequest["models"]): ModelFacts | SendModel;
  inspect(picture: PictureFile): PictureInfo;
  readFrame(request: { id: number; index: number; picture?: PictureFile }): Frame | undefined;
  keepModel(name: ModelName): undefined;
  models(nothing: undefined): ModelInfo[];
  diagnose(nothing: undefined): Diagnosis;
}

export type Method = keyof Calls;
export type Argument<M extends Method> = Parameters<Calls[M]>[0];
export type Answer<M extends Method> = ReturnType<Calls[M]>;

export type ToWorker = { id: number } & ({ method: Method; argument: unknown } | { method: "cancel" });

export type JobEvent = { kind: "progress"; progress: Progress } | { kind: "tile"; tile: Tile };

export type Outcome =
  | { kind: "done"; answer: unknown }
  | { kind: "cancelled" }
  | { kind: "failed"; code: ErrorCode; reason: ErrorReason | undefined; message: string };

/** The name of a lock that a browser's worker holds for as long as it lives. */
export type Alive = { kind: "alive"; lock: string };

export type FromWorker = Alive | ({ id: number } & (JobEvent | Outcome));
