import { type CatalogueFile, catalogue, MAX_FILE_BYTES, type ModelIndex } from "../../api/catalogue.ts";
import { downloadProblem, KakudaiError } from "../../api/errors.ts";
import type { ModelStore, Transfer } from "../../api/model-store.ts";
import { NotServed, type Receive } from "../../api/receive.ts";
import { withCache } from "../cache.ts";
import { digestOf } from "./digest.ts";

/** Its number is the version of what it stores: a file's bare content, under its digest. */
const CACHE_NAME = "kakudai-models-v1";
/** Replaceable files that do not have a pinned digest: the bare content under its address. */
const UNPINNED_CACHE_NAME = "kakudai-unpinned-models-v1";
const INDEX_MILLISECONDS = 3000;

function cacheKey(digest: string): string {
  return `${location.origin}/sha256/${digest}`;
}

function readCached(digest: string): Promise<Uint8Array<ArrayBuffer> | undefined> {
  return withCache(CACHE_NAME, async (cache) => {
    const response = await cache.match(cacheKey(digest));
    if (!response) return undefined;
    const content = new Uint8Array(await response.arrayBuffer());
    if (digestOf(content) === digest) return content;
    await cache.delete(cacheKey(digest));
    return undefined;
  });
}

async function cachedPaths(): Promise<string[] | undefined> {
  return withCache(CACHE_NAME, async (cache) => {
    const keys = new Set((await cache.keys()).map((request) => request.url));
    const files = catalogue.flatMap((model) => model.networks).flatMap((network) => network.files);
    return files.filter((file) => file.sha256 && keys.has(cacheKey(file.sha256))).map((file) => file.path);
  });
}

/**
 * A site that has no list serves no models. A passing error or a refusal says nothing, and nor does a web page where
 * there was a list before.
 */
async function fetchIndex(
  receive: Receive,
  modelsUrl: string,
  known?: string[],
): Promise<string[] | undefined> {
  try {
    const content = await receive(new URL("index.json", modelsUrl).href, {
      maxBytes: MAX_FILE_BYTES,
      cache: "no-cache",
    });
    const index: ModelIndex = JSON.parse(new TextDecoder().decode(content));
    return index.version === 1 ? [...index.files] : [];
  } catch (error) {
    if (!(error instanceof NotServed) || error.kind === "refused") return known;
    return error.kind === "page" ? (known ?? []) : [];
  }
}

/** Nobody waits long for the list: a slow answer serves the next to ask, and the last good one stands in. */
function watchIndex(receive: Receive, modelsUrl: string): ModelStore["served"] {
  let known: string[] | undefined;
  let coming: Promise<void> | undefined;
  return async () => {
    coming ??= fetchIndex(receive, modelsUrl, known).then((paths) => {
      known = paths;
      coming = undefined;
    });
    await Promise.race([coming, new Promise((resolve) => setTimeout(resolve, INDEX_MILLISECONDS))]);
    return known;
  };
}

async function download(
  receive: Receive,
  url: string,
  file: CatalogueFile,
  transfer: Transfer,
): Promise<Uint8Array<ArrayBuffer>> {
  if (file.isReplaceable) return receive(url, { ...transfer, maxBytes: MAX_FILE_BYTES });
  // A pinned file has our own cache, and a damaged copy in the HTTP cache would come back for ever.
  const content = await receive(url, { ...transfer, maxBytes: file.bytes, cache: "no-store" });
  if (digestOf(content) !== file.sha256) throw new Error("what came does not have the expected SHA-256");
  return content;
}

/** For a file that they lack, some hosts send their start page and some refuse access. The site's list tells. */
async function isMissing(error: unknown, path: string, served: ModelStore["served"]): Promise<boolean> {
  if (!(error instanceof NotServed)) return false;
  if (error.kind === "absent") return true;
  const listed = await served();
  if (!listed || listed.includes(path)) return false;
  return error.kind === "page" || listed.length > 0;
}

function modelFailure(problem: string, isMissing: boolean): KakudaiError {
  return isMissing
    ? new KakudaiError(
        "model-missing",
        `${problem} Install that model on the server, or use the model "lite".`,
      )
    : new KakudaiError("download-failed", `${problem} Try again, or use the model "lite".`);
}

async function unpinnedPaths(modelsUrl: string): Promise<string[] | undefined> {
  const requests = await withCache(UNPINNED_CACHE_NAME, (cache) => cache.keys());
  return requests
    ?.filter(({ url }) => url.startsWith(modelsUrl))
    .map(({ url }) => url.slice(modelsUrl.length));
}

function readUnpinned(url: string): Promise<Uint8Array<ArrayBuffer> | undefined> {
  return withCache(UNPINNED_CACHE_NAME, async (cache) => {
    const response = await cache.match(url);
    return response && new Uint8Array(await response.arrayBuffer());
  });
}

/** The models served under an address that ends in a slash, and those that the browser has kept. */
export function createWebStore(receive: Receive, modelsUrl: string): ModelStore {
  const served = watchIndex(receive, modelsUrl);
  return {
    async kept() {
      const lists = await Promise.all([cachedPaths(), unpinnedPaths(modelsUrl)]);
      return new Set(lists.flatMap((paths) => paths ?? []));
    },
    served,
    async read(file, transfer) {
      const digest = file.sha256;
      const kept = digest && (await readCached(digest));
      if (kept) return kept;
      const url = new URL(file.path, modelsUrl).href;
      // Nothing tells whether an unpinned copy is still the site's, so it serves only where the site does not.
      const content = await download(receive, url, file, transfer).catch(async (error) => {
        const unpinned = await readUnpinned(url);
        if (unpinned) return unpinned;
        throw modelFailure(downloadProblem(url, error), await isMissing(error, file.path, served));
      });
      const isPinned = digest && (!file.isReplaceable || digestOf(content) === digest);
      await withCache(isPinned ? CACHE_NAME : UNPINNED_CACHE_NAME, (cache) =>
        cache.put(isPinned ? cacheKey(digest) : url, new Response(content)),
      );
      return content;
    },
  };
}
