import type { Geometry, Graph, Job, Request } from "./core.ts";
import type { BackendName, Notice } from "./types.ts";

/** One network, read and ready for a back end. Its loader owns `graph`; use it only while a job runs. */
export interface LoadedNetwork {
  /** Made of its files' digests, so that a back end can keep what it builds under it. */
  key: string;
  /** For messages. */
  name: string;
  geometry: Geometry;
  /** Where the engine can run it. */
  graph?: Graph;
  /** Its own file, where the engine cannot. */
  onnx?: Uint8Array<ArrayBuffer>;
}

/** What a long step needs from the job that it serves. */
export interface Control {
  readonly signal: AbortSignal;
  /** Lets the worker take messages, and throws if the job was cancelled. */
  breathe(): Promise<void>;
  notify(notice: Notice): void;
}

/** A network that a back end has opened for one job. */
export interface Runner {
  /** The network's own, or a narrower one: a back end may fix the tile's shape. */
  readonly geometry: Geometry;
  /** Fills the output of the job's pending request. `report` takes this run's progress, from 0 to 1. */
  run(request: Request, job: Job, report: (fraction: number) => void): Promise<void>;
}

/** Runs tiles for the job loop. Gates are always sampled on the engine. */
export interface Backend {
  /** Read when the job ends, so that a back end that fell back names what it used. */
  readonly name: BackendName;
  /** Builds what it needs for a network, or finds it built. `tile` is 0 for automatic. */
  open(network: LoadedNetwork, tile: number, control: Control): Promise<Runner>;
}
