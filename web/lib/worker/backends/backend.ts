import type { BackendName, Size } from "../../api/types.ts";
import type { JobContext } from "../context.ts";
import type { Abilities, Geometry, Inference, Network, PictureForm } from "../core/core.ts";
import type { Adapter } from "./adapter.ts";

/** One network, read and ready for a back end. Its loader owns `graph`; use it only while a job runs. */
export interface LoadedNetwork {
  /** Made of its files' digests, so that a back end can keep what it builds under it. */
  key: string;
  /** The same for networks that differ only in their weights, and so run equally fast. */
  kind: string;
  /** For messages. */
  name: string;
  geometry: Geometry;
  /** A checkpoint's family. */
  architecture?: string;
  /** Where the core could read it. */
  graph?: Network;
  /** Its own file, where the core could not read it or cannot write it. */
  onnx?: Uint8Array<ArrayBuffer>;
  /** How that file differs from RGB in 0..1. A graph never does. */
  form?: PictureForm;
  /** Why the core could not read it. */
  engineRefusal?: string;
  /** What a test picture has shown to be wrong with it. */
  oddity?: string;
  /** The tests have run these very weights. */
  isKnown?: boolean;
}

/** For each kind of layer, a back end's fastest way in float32, and in float16 where that is faster still. */
export type Tuning = Record<"float32" | "float16", Record<string, string>>;

/** A network's layers form this many sections, each of which may multiply in float16 or not. kSections in wasm/gpu/program.h. */
export const SECTIONS = 8;
export const ALL_SECTIONS = 2 ** SECTIONS - 1;

/** What a GPU throws for a value that its type cannot hold. It is told by its name, as webgpu.js has its own copy of this file. */
export const overflow = () => Object.assign(new Error("its numbers overflowed"), { name: "Overflow" });
export const isOverflow = (error: unknown) => error instanceof Error && error.name === "Overflow";

export interface RunnerOptions {
  /** The side of a tile's delivered part, or 0 for automatic. */
  tile: number;
  /** Whether maps are float16. A back end that cannot store them so fails. */
  float16?: boolean;
  /** A bit for each section whose layers take the tuning's ways in float16. */
  float16Sections?: number;
  /** What the back end's `tune` gave. */
  tuning?: Tuning;
  /** Only test tiles will come, on a device that may be weak. */
  isTest?: boolean;
  /** Whether another device needs the worker's thread just now, so that a run should return to it often. */
  sharesThread?(): boolean;
}

/** A network that a back end has opened for one job. */
export interface Runner {
  /** The network's own, or a narrower one: a back end may fix the tile's shape. */
  readonly geometry: Geometry;
  /**
   * Fills the output tensor from the input tensor, and touches neither once it has settled. It may be called
   * again before that. `report` takes this run's progress, from 0 to 1.
   */
  run(inference: Inference, report?: (fraction: number) => void): Promise<void>;
  /** Where it is absent, the runner takes every inference that its abilities allow. */
  canRun?(inference: Inference): boolean;
  /** Spends a moment to make the first run faster. */
  warmUp?(): Promise<void>;
}

export type DeviceKind = "cpu" | "gpu";

interface AnyBackend {
  readonly name: BackendName;
  readonly device: DeviceKind;
  readonly needsGraph: boolean;
  readonly abilities: Abilities;
  /** How many runs it gains from having at once. */
  readonly inFlight: number;
  /** Builds what it needs for a network, or finds it built. */
  open(network: LoadedNetwork, options: RunnerOptions, context: JobContext): Promise<Runner>;
  /** Learns which networks the next job needs, and may free others. */
  evictExcept?(networks: LoadedNetwork[]): void;
}

export interface CpuBackend extends AnyBackend {
  readonly device: "cpu";
}

export interface StartedGpu {
  adapter: Adapter;
  /** Changes with the back end's kernels, which makes measured speeds void. */
  kernelsVersion: string;
}

/** Its results are checked against the CPU's, which also takes over when it fails. */
export interface GpuBackend extends AnyBackend {
  readonly device: "gpu";
  /** How far from the CPU's a test tile in float16 may be. */
  readonly float16Levels: number;
  /** Whether it can be tried without a large download. */
  readonly isCached: boolean;
  /** The one that it would use, or why there is none. This downloads nothing. */
  findAdapter(): Promise<Adapter>;
  /** Gets a device for a network, or says why there is none. */
  start(network: LoadedNetwork): Promise<StartedGpu>;
  /** Times its ways to run a network on a tile, and names the fastest. */
  tune?(
    network: LoadedNetwork,
    options: RunnerOptions,
    inference: Inference,
    context: JobContext,
  ): Promise<Tuning>;
}

export type Backend = CpuBackend | GpuBackend;

export const NO_ABILITIES: Abilities = {
  gates: false,
  wholeBytes: 0,
  handsAcross: false,
  handsDown: false,
  flatAreas: false,
};

export function fixedSize({ fixed }: Geometry): Size | undefined {
  return fixed.width > 0 ? fixed : undefined;
}

/** Output pixels over which tiles are blended that have none of the margin that they need. */
const BLENDED_PIXELS = 16;

/** For running a network of attention windows whole on each tile, where its margin would cost too much. */
export function blended(geometry: Geometry): Geometry {
  const { context, margin, scale } = geometry;
  const overlap = Math.ceil(BLENDED_PIXELS / scale);
  return {
    ...geometry,
    context: context - margin,
    margin: 0,
    overlap,
    stopsAtEdges: false,
    bytesPerPixel: 0,
  };
}

/** The smallest square input that delivers `side` pixels a side, unless the network fixes its size. */
export function inputSize(geometry: Geometry, side: number): Size {
  const { multiple, context, overlap } = geometry.stopsAtEdges ? blended(geometry) : geometry;
  const padded = Math.ceil(Math.max(side, 2 * overlap) / multiple) * multiple + 2 * context;
  return fixedSize(geometry) ?? { width: padded, height: padded };
}
