import { findModel } from "./catalogue.ts";
import type { NoiseKind, NoiseLevel } from "./values.ts";

/** Between the names of a chain's models, in a result. */
export const CHAIN_SEPARATOR = " → ";

export const hasNoiseLevels = (model: string) =>
  findModel(model)?.networks.some(({ noise }) => noise.some((level) => level >= 0)) ?? false;

/** What a model runs at a noise level. `model` is a name as a result gives it. */
export function noiseKind(model: string, level: NoiseLevel): NoiseKind {
  if (model === "nearest") return "none";
  const denoiser = model.split(CHAIN_SEPARATOR).find(hasNoiseLevels);
  if (!denoiser) return "fixed";
  const stated = findModel(denoiser)!.networks.find(({ noise }) => noise.includes(level))?.noiseKind;
  return stated ?? (level < 0 ? "none" : "graded");
}
