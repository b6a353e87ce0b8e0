import { findModel } from "./catalogue.ts";
import type { NoiseKind, NoiseLevel } from "./values.ts";

/** What a model runs at a noise level. `model` is a name as a result gives it. */
export function noiseKind(model: string, level: NoiseLevel): NoiseKind {
  if (model === "nearest") return "none";
  const { networks = [] } = findModel(model) ?? {};
  if (!networks.some(({ noise }) => noise.some((own) => own >= 0))) return "fixed";
  const stated = networks.find(({ noise }) => noise.includes(level))?.noiseKind;
  return stated ?? (level < 0 ? "none" : "graded");
}
