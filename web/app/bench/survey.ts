/** What this device and this site offer, found before anything large is downloaded. */

import { networkBytes } from "kakudai:download-sizes";
import { type BuildName, createUpscaler, type ModelInfo } from "kakudai";
import { type Adapter, findAdapter } from "./adapter.ts";
import { hostLacksOrt } from "./ort-file.ts";
import type { Backend, Network } from "./results.ts";

export interface Offer extends Network {
  /** What must be downloaded for it: 0 where it is kept, and undefined where the size is unknown. */
  bytes: number | undefined;
}

export interface Survey {
  build: BuildName;
  threads: number;
  adapter: Adapter | undefined;
  offers: Offer[];
  /** The site's list of models could not be fetched. */
  unsure: boolean;
  /** Why a back end cannot run here. */
  obstacles: { [B in Backend]?: string };
}

async function findObstacles(adapter: Adapter | undefined): Promise<Survey["obstacles"]> {
  const noAdapter = "This browser has no WebGPU adapter.";
  if (!adapter) return { webgpu: noAdapter, "ort-webgpu": noAdapter };
  return (await hostLacksOrt()) ? { "ort-webgpu": "This site does not have ort-webgpu.wasm." } : {};
}

function offerOf({ name, noiseLevels, keptNoiseLevels }: ModelInfo): Offer {
  const noise = noiseLevels[0]!;
  return { model: name, noise, bytes: keptNoiseLevels.includes(noise) ? 0 : networkBytes[name]?.[noise] };
}

export async function survey(): Promise<Survey> {
  const [upscaler, adapter] = await Promise.all([createUpscaler(), findAdapter()]);
  const models = await upscaler.models().finally(() => upscaler.dispose());
  const offers = models.filter(({ name, installed }) => installed && name !== "nearest").map(offerOf);
  return {
    build: upscaler.build,
    threads: upscaler.threads,
    adapter,
    // A light model goes first, so that the slowest device still gets a figure.
    offers: offers.toSorted((a, b) => Number(b.model === "lite") - Number(a.model === "lite")),
    unsure: models.some(({ unsure }) => unsure),
    obstacles: await findObstacles(adapter),
  };
}
