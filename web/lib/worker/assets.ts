/** The worker's way to the library's other files, which a bundler may have moved and renamed. */

import { loadFailure, messageOf } from "../api/errors.ts";
import { importScript, scriptUrl } from "../api/import-script.ts";
import { receive } from "../api/receive.ts";

let urls: Record<string, string> = {};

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
    throw loadFailure(url, messageOf(error));
  }
}

async function read(url: string): Promise<Uint8Array<ArrayBuffer>> {
  if (!url.startsWith("file:")) return receive(url);
  return new Uint8Array(await process.getBuiltinModule("node:fs/promises").readFile(new URL(url)));
}

export function readAsset(name: string): Promise<Uint8Array<ArrayBuffer>> {
  return loadAsset(name, read);
}

export function compileAsset(name: string): Promise<WebAssembly.Module> {
  return loadAsset(name, async (url) => WebAssembly.compile(await read(url)));
}

/** The address under which `importAsset` finds the module. */
export function moduleUrl(name: string): string {
  return scriptUrl(assetUrl(name));
}

export function importAsset<T>(name: string): Promise<T> {
  return loadAsset(name, importScript<T>);
}
