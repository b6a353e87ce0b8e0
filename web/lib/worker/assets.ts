/** The worker's way to the library's other files, which a bundler may have moved and renamed. */

import { loadFailure, messageOf } from "../api/errors.ts";
import { isOffline, OFFLINE } from "../api/platform.ts";
import { receive } from "../api/receive.ts";

const PATIENCE = { silenceSeconds: 30, maxBytes: Number.POSITIVE_INFINITY };

let urls: Record<string, string> = {};
const failedImports = new Map<string, number>();

/** Takes the address of each file, by its name in dist/lib. */
export function setAssetUrls(table: Record<string, string>): void {
  urls = table;
}

export function assetUrl(name: string): string {
  const url = urls[name];
  if (!url) throw loadFailure(name, "it is not part of this build");
  return url;
}

/** Runs `load` on a file's address, and names the file in any failure. */
async function loadAsset<T>(name: string, load: (url: string) => Promise<T>): Promise<T> {
  const url = assetUrl(name);
  try {
    return await load(url);
  } catch (error) {
    throw loadFailure(url, error instanceof TypeError && isOffline() ? OFFLINE : messageOf(error));
  }
}

async function read(url: string): Promise<Uint8Array<ArrayBuffer>> {
  if (!url.startsWith("file:")) return receive(url, PATIENCE);
  return new Uint8Array(await process.getBuiltinModule("node:fs/promises").readFile(new URL(url)));
}

export function readAsset(name: string): Promise<Uint8Array<ArrayBuffer>> {
  return loadAsset(name, read);
}

export function compileAsset(name: string): Promise<WebAssembly.Module> {
  return loadAsset(name, async (url) => WebAssembly.compile(await read(url)));
}

/** A browser may remember for ever that an import failed, so each new attempt gets a fragment of its own. */
export function moduleUrl(name: string): string {
  const failures = failedImports.get(name);
  return failures ? `${assetUrl(name)}#${failures}` : assetUrl(name);
}

export async function importAsset<T>(name: string): Promise<T> {
  try {
    return await loadAsset(name, () => import(/* @vite-ignore */ /* webpackIgnore: true */ moduleUrl(name)));
  } catch (error) {
    failedImports.set(name, (failedImports.get(name) ?? 0) + 1);
    throw error;
  }
}
