import { join } from "node:path";
import type { CatalogueFile, CatalogueName, ModelIndex } from "../api/catalogue.ts";
import { KakudaiError } from "../api/errors.ts";
import type { NoiseLevel } from "../api/types.ts";
import { download } from "./download.ts";
import {
  distinct,
  externalModels,
  installedPaths,
  locate,
  modelsFolder,
  readIntact,
} from "./models-folder.ts";
import { receiveInNode } from "./receive-in-node.ts";
import { writeAtomically } from "./write-atomically.ts";

const receive = receiveInNode(() => import("./node-fetch.ts"));

export interface InstalledModel {
  name: CatalogueName;
  credit: string;
  /** Its place under the models folder. */
  folder: string;
  networks: { scale: number; noise: NoiseLevel[]; installed: boolean }[];
}

export interface ModelChoice {
  names: string[];
  /** Only the networks of this scale. */
  scale?: number;
  /** Only the networks for this noise level. */
  noise?: number;
  signal?: AbortSignal;
  /** Called during each download, with what has come of it. */
  onProgress?: (file: { path: string; bytes: number }) => void;
  /** Called before waiting to try a download again. */
  onRetry?: (wait: { path: string; reason: string; seconds: number }) => void;
  /** Called after each download. `verified` is false where no digest is pinned. */
  onDownloaded?: (file: { path: string; verified: boolean }) => void;
}

/** Every model that can be installed, and which of its networks are. */
export function listModels(): InstalledModel[] {
  const installed = installedPaths(modelsFolder());
  return externalModels.map(({ name, credit, folder, networks }) => ({
    name,
    credit,
    folder,
    networks: networks.map(({ scale, noise, files }) => ({
      scale,
      noise,
      installed: files.every((file) => installed.includes(file.path)),
    })),
  }));
}

function chosenFiles({ names, scale, noise }: ModelChoice): CatalogueFile[] {
  return names.flatMap((name) => {
    const model = externalModels.find((candidate) => candidate.name === name);
    if (!model) {
      const known = externalModels.map((candidate) => candidate.name).join(", ");
      throw new KakudaiError("bad-option", `"${name}" is not a model to install. Choose from ${known}.`);
    }
    const networks = model.networks
      .filter((network) => scale === undefined || network.scale === scale)
      .filter((network) => noise === undefined || network.noise.includes(noise as NoiseLevel));
    if (networks.length === 0) {
      throw new KakudaiError("bad-option", `${name} has no network for that scale and noise level.`);
    }
    return distinct(networks.flatMap((network) => network.files));
  });
}

async function obtain(file: CatalogueFile, choice: ModelChoice): Promise<Uint8Array> {
  const { signal = new AbortController().signal, onDownloaded, onProgress, onRetry } = choice;
  signal.throwIfAborted();
  const folder = modelsFolder();
  const kept = await readIntact(folder, file);
  if (kept) return kept;
  const content = await download(receive, file, folder, {
    signal,
    onBytes: (bytes) => onProgress?.({ path: file.path, bytes }),
    onRetry: (wait) => onRetry?.({ path: file.path, ...wait }),
  });
  await writeAtomically(locate(folder, file), content);
  onDownloaded?.({ path: file.path, verified: file.sha256 !== undefined });
  return content;
}

/** Downloads into the models folder what is missing or damaged there. */
export async function getModels(choice: ModelChoice): Promise<void> {
  for (const file of chosenFiles(choice)) await obtain(file, choice);
}

/** Puts models into a built site for a static host, and lists them for its page. Gets those that are missing. */
export async function copyModels(choice: ModelChoice, site: string): Promise<void> {
  const target = join(site, "models");
  for (const file of chosenFiles(choice))
    await writeAtomically(locate(target, file), await obtain(file, choice));
  const index: ModelIndex = { version: 1, files: installedPaths(target) };
  await writeAtomically(join(target, "index.json"), JSON.stringify(index));
}
