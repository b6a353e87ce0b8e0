import { assets } from "kakudai:assets";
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

const pageUrl = () => globalThis.document?.baseURI ?? globalThis.location?.href;

/** With a slash at its end. In Node it may be a path. */
function folderUrl(option: string, folder: string | URL): URL {
  const isPath = isNode && typeof folder === "string" && !/^(https?|file):/i.test(folder);
  let url: URL;
  try {
    url = isPath ? process.getBuiltinModule("node:url").pathToFileURL(folder) : new URL(folder, pageUrl());
  } catch {
    throw badOption(`The option "${option}" must be an address, not "${folder}".`);
  }
  if (!url.pathname.endsWith("/")) url.pathname += "/";
  return url;
}

function assetUrlsOf(libraryUrl: string | URL | undefined): Record<string, string> {
  const folder = libraryUrl === undefined ? undefined : folderUrl("libraryUrl", libraryUrl);
  try {
    // Some bundlers give addresses that are relative to the page.
    const urls = Object.entries(assets).map(([name, locate]) => [
      name,
      folder ? new URL(name, folder) : new URL(locate(), pageUrl()),
    ]);
    return Object.fromEntries(urls.map(([name, url]) => [name, String(url)]));
  } catch {
    throw badOption(
      'This bundle does not know where the library\'s files are. Copy kakudai/dist/lib to the site, and give "libraryUrl".',
    );
  }
}

/** A site's models are beside its lib folder. A package's or another origin's folder has none there. */
function siteModels(worker: string): URL {
  const isForeign = /\/(node_modules|_next)\//.test(worker) || new URL(worker).origin !== location.origin;
  return isForeign ? new URL("/models/", pageUrl()) : new URL("../models/", worker);
}

/** Everything that a worker needs to start, and to start again after a crash. */
export function startUpOf(options: UpscalerOptions): StartUp {
  checkUpscalerOptions(options);
  const assetUrls = assetUrlsOf(options.libraryUrl);
  const { modelsUrl = isNode ? undefined : siteModels(assetUrls["worker.js"]!) } = options;
  return {
    assetUrls,
    threads: Math.min(options.threads ?? automaticThreads(), MAX_THREADS),
    modelsUrl: modelsUrl === undefined ? undefined : folderUrl("modelsUrl", modelsUrl).href,
    gpu: options.gpu ?? true,
    unstable: { ...options.unstable },
  };
}
