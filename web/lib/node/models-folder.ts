/** The folder of models on disk. */

import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { type CatalogueFile, catalogue } from "../api/catalogue.ts";
import { KakudaiError, messageOf } from "../api/errors.ts";

/** The models that live in a models folder. */
export const externalModels = catalogue.filter((model) => !model.embedded);

/** Mixed networks share files. */
export const distinct = (files: CatalogueFile[]) => [
  ...new Map(files.map((file) => [file.path, file])).values(),
];

export const externalFiles = distinct(
  externalModels.flatMap((model) => model.networks.flatMap((network) => network.files)),
);

export function cacheFolder(): string {
  const { XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  return resolve(XDG_CACHE_HOME || LOCALAPPDATA || join(homedir(), ".cache"), "kakudai");
}

/** `KAKUDAI_MODELS`, or else the user's cache. serve.py has the same rule. */
export function modelsFolder(): string {
  return resolve(process.env.KAKUDAI_MODELS || join(cacheFolder(), "models"));
}

/** A file's place in a models folder, or in one model's own, such as waifu2x-ncnn-vulkan's models-cunet. */
export function locate(folder: string, file: CatalogueFile): string {
  const ownFolder = basename(folder) === basename(dirname(file.path));
  return join(folder, ownFolder ? basename(file.path) : file.path);
}

export function installedPaths(folder: string): string[] {
  return externalFiles.filter((file) => existsSync(locate(folder, file))).map((file) => file.path);
}

/** Whether the content has the file's digest. Anything passes where none is pinned. */
export function isIntact(file: CatalogueFile, content: Uint8Array): boolean {
  return file.sha256 === undefined || createHash("sha256").update(content).digest("hex") === file.sha256;
}

/** A file's content, or undefined where it is absent or damaged. */
export async function readIntact(
  folder: string,
  file: CatalogueFile,
): Promise<Uint8Array<ArrayBuffer> | undefined> {
  const path = locate(folder, file);
  if (!existsSync(path)) return undefined;
  try {
    const content = new Uint8Array(await readFile(path));
    return file.isReplaceable || isIntact(file, content) ? content : undefined;
  } catch (error) {
    throw new KakudaiError("model-missing", `${path} cannot be read: ${messageOf(error)}`);
  }
}
