/** What a run finds. */

import type { BackendName, ModelName, NoiseLevel, Size } from "kakudai";

/** The CPU comes first, as the others are compared with it. */
export const BACKENDS = ["engine", "webgpu", "ort-webgpu"] as const satisfies BackendName[];
export type Backend = (typeof BACKENDS)[number];

export const NAMES: Record<Backend, string> = {
  engine: "CPU",
  webgpu: "Kakudai WebGPU",
  "ort-webgpu": "ONNX Runtime WebGPU",
};

export const SCALE = 2;

export interface Network {
  model: ModelName;
  noise: NoiseLevel;
}

/** Only a right result from the back end that was asked for has a time. `difference` is from the CPU's, in levels. */
export type Outcome =
  | { kind: "timed"; milliseconds: number; jobs: number; difference: number }
  | { kind: "wrong"; difference: number }
  | { kind: "fell-back" | "failed" | "skipped"; reason: string };

export type Outcomes = { [B in Backend]?: Outcome };

export interface ModelResult extends Network {
  /** Of the picture that all its times are for. */
  size?: Size;
  outcomes: Outcomes;
}

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));
