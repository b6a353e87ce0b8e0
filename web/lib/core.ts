/**
 * The C++ core as wasm/bindings.cpp exposes it. Every array that it returns is a copy, and every call
 * throws a KakudaiError where C++ throws.
 */
import type { CorePicture, CoreWriter, ImageCore } from "./codecs/image-core.ts";
import type { BuildName, EngineStatistics, Rect, Size } from "./types.ts";

/** An object in the WebAssembly heap, which its owner must delete. */
export interface Handle {
  delete(): void;
}

/** How to cut tiles for a network; wasm/measures.h and upscale/job_spec.h explain the fields. */
export interface Geometry {
  scale: number;
  context: number;
  margin: number;
  multiple: number;
  overlap: number;
  fixed: Size;
  channels: number;
  reflects: boolean;
  gateChannels: number;
  bytesPerPixel: number;
}

export interface Graph extends Handle {
  /** What the graph itself tells of its geometry. */
  measure(): Omit<Geometry, "fixed" | "reflects">;
  addEnlargedInput(): void;
  writeOnnx(options: { frozenGates: boolean; float16: boolean }): Uint8Array<ArrayBuffer>;
}

/** What an ONNX file declares; wasm/graph/onnx_description.h explains each field. */
export interface OnnxDescription {
  input: string;
  output: string;
  float16: boolean;
  channels: number;
  height: number;
  width: number;
  batchName: string;
  heightName: string;
  widthName: string;
}

export interface PackedNetwork extends Handle {
  bytes(): number;
}

/** What a job needs next: "sample" gives gates, "tile" takes them, "whole" uses the input's own. */
export interface Request {
  kind: "sample" | "tile" | "whole";
  network: number;
  batch: number;
  channels: number;
  size: Size;
}

export interface PassSpec {
  geometry: Geometry;
  colourNetwork: number;
  alphaNetwork: number | undefined;
}

export interface JobSpec {
  passes: PassSpec[];
  output: Size;
  window: Rect;
  tile: number;
  tta: number;
  wraps: boolean;
  onEngine: boolean;
  nearest: boolean;
}

export interface Preview extends Rect {
  rgba: Uint8Array<ArrayBuffer>;
}

/** The pending request's tensors, for a back end outside the core. */
export interface Tensors {
  input(): Float32Array<ArrayBuffer>;
  gates(): Float32Array<ArrayBuffer>;
  setOutput(values: Float32Array): void;
}

export interface Job extends Handle, Tensors {
  /** Gives nothing after a step that needed no network. */
  next(): Request | undefined;
  /** Whether the pending request serves to freeze gates, which comes before all progress. */
  sampling(): boolean;
  accept(): void;
  done(): boolean;
  /** From 0 to 1, when this much of the pending request is done. */
  progress(ofRequest: number): number;
  keepPreviews(): void;
  takePreview(): Preview | undefined;
}

/** One tensor and room for its result, to run a network outside any job. */
export interface LoneTensor extends Handle {
  output(): Float32Array<ArrayBuffer>;
}

export interface Engine extends Handle {
  /** Starts on a job's pending request, whose output it fills in place. */
  start(network: PackedNetwork, job: Job): void;
  startAlone(network: PackedNetwork, tensor: LoneTensor): void;
  /** Works for about this long, and tells whether the output is complete. */
  advance(milliseconds: number): boolean;
  /** Gives the tile up. Until then, the pool works on it between two calls of `advance` too. */
  stop(): void;
  progress(): number;
  warmUp(network: PackedNetwork): void;
  skipFlatAreas(skips: boolean): void;
  statistics(): EngineStatistics;
}

export interface Bindings extends ImageCore {
  /** Starts the pool that serves every stage. It comes before any other call. */
  startPool(threads: number): void;
  startTrace(): void;
  /** Ends the trace. */
  takeTrace(): Float32Array[];
  readNcnn(param: Uint8Array, bin: Uint8Array): Graph;
  readOnnx(bytes: Uint8Array): Graph;
  describeOnnx(bytes: Uint8Array): OnnxDescription;
  bleed(picture: CorePicture, wraps: boolean): void;
  dropAlpha(picture: CorePicture): void;
  Network: new (graph: Graph) => PackedNetwork;
  Engine: new () => Engine;
  LoneTensor: new (graph: Graph, size: Size, input: Float32Array, gates: Float32Array) => LoneTensor;
  Job: new (picture: CorePicture, spec: JobSpec, output: CoreWriter) => Job;
}

/** One loaded build, with its pool running. */
export interface Core extends Bindings {
  readonly build: BuildName;
  readonly threads: number;
  /** The heap never shrinks, so this is its peak too. */
  heapBytes(): number;
}
