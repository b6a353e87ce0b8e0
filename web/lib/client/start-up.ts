import { assetUrls } from "kakudai:assets";
import { badOption } from "../api/errors.ts";
import { isNode } from "../api/platform.ts";
import type { StartUp } from "../api/protocol.ts";
import { checkUpscalerOptions } from "../api/settings.ts";
import type { UpscalerOptions } from "../api/types.ts";

/** Each thread costs a worker and its memory, and a tile's layers keep no more than this many busy. */
const MAX_AUTOMATIC_THREADS = 16;
const MAX_THREADS = 64;
/** Where the browser keeps the number of cores to itself. */
const ASSUMED_CORES = 2;

function automaticThreads(): number {
  const cores = isNode
    ? process.getBuiltinModule("node:os").availableParallelism()
    : navigator.hardwareConcurrency;
  return cores >= 1 ? Math.min(Math.floor(cores), MAX_AUTOMATIC_THREADS) : ASSUMED_CORES;
}

/** The site's models are beside its lib folder. An installed package has none there. */
function siteModels(): URL {
  const worker = assetUrls["worker.js"]!;
  return new URL(worker.includes("/node_modules/") ? "/models/" : "../models/", worker);
}

function resolveFolder(folder: string | URL): URL {
  const isPath = isNode && typeof folder === "string" && !/^(https?|file):/i.test(folder);
  if (isPath) return process.getBuiltinModule("node:url").pathToFileURL(folder);
  try {
    return new URL(folder, globalThis.document?.baseURI ?? globalThis.location?.href);
  } catch {
    throw badOption(`The option "modelsUrl" must be an address, not "${folder}".`);
  }
}

function modelsUrlOf(folder: string | URL | undefined): string | undefined {
  if (folder === undefined) return isNode ? undefined : siteModels().href;
  const url = resolveFolder(folder);
  if (!url.pathname.endsWith("/")) url.pathname += "/";
  return url.href;
}

/** Everything that a worker needs to start, and to start again after a crash. */
export function startUpOf(options: UpscalerOptions): StartUp {
  checkUpscalerOptions(options);
  return {
    assetUrls,
    threads: Math.min(options.threads ?? automaticThreads(), MAX_THREADS),
    modelsUrl: modelsUrlOf(options.modelsUrl),
    gpu: options.gpu ?? true,
    unstable: { ...options.unstable },
  };
}
