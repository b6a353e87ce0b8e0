/**
 * Serves one version of the site, whole, from a cache: offline, and with the isolation headers that a host lacks.
 * Every file is checked against its digest from the build, so two versions cannot mix.
 */

import { files, hash } from "kakudai:site";
import headersFile from "../../headers/_headers";
import type { WorkerRequest } from "./service-worker-client.ts";

declare const self: ServiceWorkerGlobalScope;

const { scope } = self.registration;
// Sites under different paths of one origin share its caches.
const CACHE_PREFIX = `kakudai-site-v1 ${scope} `;
const CACHE_NAME = CACHE_PREFIX + hash;
const MODEL_INDEX = "models/index.json";
const PAGE_SCRIPT = "main.js";
const INDEX_MILLISECONDS = 1000;
/** A request that hangs would keep this version from making way for the next. */
const CHECK_MILLISECONDS = 3000;

const after = (milliseconds: number) =>
  new Promise<undefined>((resolve) => setTimeout(() => resolve(undefined), milliseconds));

const siteHeaders = [...headersFile.matchAll(/^ +([\w-]+): (.+)$/gm)];
const sitePaths = Object.keys(files);

/** What every visit needs. The rest of the library is kept once it has been used. */
const isShell = (path: string) => !path.startsWith("lib/") || /^lib\/(kakudai|worker)\.js$/.test(path);

function pathOf(url: string): string | undefined {
  const address = url.replace(/[?#].*/, "");
  return address.startsWith(scope) ? address.slice(scope.length) || "index.html" : undefined;
}

function integrityOf(hexDigest: string): string {
  const characters = hexDigest.replace(/../g, (pair) => String.fromCharCode(Number.parseInt(pair, 16)));
  return `sha256-${btoa(characters)}`;
}

function findKept(path: string): Promise<Response | undefined> {
  return caches.match(scope + path, { cacheName: CACHE_NAME, ignoreVary: true }).catch(() => undefined);
}

async function fetchAndKeep(path: string): Promise<Response> {
  const digest = files[path];
  const response = await fetch(scope + path, {
    cache: "no-cache",
    integrity: digest ? integrityOf(digest) : "",
  });
  if (!response.ok) return response;
  const copy = response.clone();
  // With storage full, the site still works online.
  await caches
    .open(CACHE_NAME)
    .then((cache) => cache.put(scope + path, copy))
    .catch(() => undefined);
  return response;
}

async function siteFile(path: string): Promise<Response> {
  return (await findKept(path)) ?? fetchAndKeep(path);
}

/** A file that cannot be had may have changed with a new version, which the page then offers. */
function serveSiteFile(path: string): Promise<Response> {
  return siteFile(path).then(isolate, (error) => {
    self.registration.update().catch(() => undefined);
    throw error;
  });
}

/** Models come and go between builds, so their list is fresh whenever the host gives one soon enough. */
async function modelIndex(): Promise<Response> {
  const [fresh, kept] = [fetchAndKeep(MODEL_INDEX), await findKept(MODEL_INDEX)];
  if (!kept) return fresh;
  const answer = await Promise.race([fresh.catch(() => undefined), after(INDEX_MILLISECONDS)]);
  if (answer?.status === 404) await (await caches.open(CACHE_NAME)).delete(scope + MODEL_INDEX);
  return answer && (answer.ok || answer.status === 404) ? answer : kept;
}

/** A host that has chosen an embedder policy keeps its own headers. */
function isolate(response: Response): Response {
  const headers = new Headers(response.headers);
  if (!headers.has("Cross-Origin-Embedder-Policy")) {
    for (const [, name, value] of siteHeaders) if (!headers.has(name!)) headers.set(name!, value!);
  }
  return new Response(response.body, { headers });
}

async function otherVersions(): Promise<string[]> {
  return (await caches.keys()).filter((name) => name.startsWith(CACHE_PREFIX) && name !== CACHE_NAME);
}

async function install(): Promise<void> {
  const used = new Set<string | undefined>();
  for (const name of await otherVersions()) {
    const old = await caches.open(name);
    for (const request of await old.keys()) used.add(pathOf(request.url));
    const index = await old.match(scope + MODEL_INDEX, { ignoreVary: true });
    if (index?.ok) await (await caches.open(CACHE_NAME)).put(scope + MODEL_INDEX, index);
  }
  // Whatever worked offline before an update works after it.
  // The first release had TIFF's codec in one file, where there are now two.
  const wasUsed = (path: string) => used.has(path) || used.has(path.replace(/\.wasm$/, ".js"));
  await Promise.all(sitePaths.filter((path) => isShell(path) || wasUsed(path)).map(siteFile));
  // An older version that has lost its cache cannot start its page, which is what would ask for the update.
  if (!used.has(PAGE_SCRIPT)) await self.skipWaiting();
}

async function activate(): Promise<void> {
  await Promise.all((await otherVersions()).map((name) => caches.delete(name)));
  // Not awaited: Firefox waits for each of the page's threads to answer, which a sleeping one never does.
  void self.clients.claim();
}

/** Browsers keep a worker whose site is gone, and it would hide the next site at this address for ever. */
async function retireIfRemoved(): Promise<void> {
  const response = await fetch(self.location.href, {
    method: "HEAD",
    cache: "no-store",
    signal: AbortSignal.timeout(CHECK_MILLISECONDS),
  }).catch(() => undefined);
  if (response?.status !== 404) return;
  await caches.delete(CACHE_NAME);
  await self.registration.unregister();
}

const absenceOf = (path: string) => `absent/${path}`;

/** A host may leave a codec out, for its licence. There is then nothing to keep but that fact. */
async function keepCodec(path: string): Promise<void> {
  if (await siteFile(path).catch(() => undefined)) return;
  const { status } = await fetch(scope + path, { method: "HEAD", cache: "no-store" });
  if (status === 404) await (await caches.open(CACHE_NAME)).put(scope + absenceOf(path), new Response());
}

/** Resolves to whether the request was granted. */
async function handle(request: WorkerRequest): Promise<boolean> {
  if (request.kind === "keep") {
    const needed = (path: string) => path.includes(`core-${request.build}.`) || path.endsWith(".onnx");
    modelIndex().catch(() => undefined);
    await Promise.all(sitePaths.filter(needed).map(siteFile));
    return true;
  }
  if (request.kind === "keep-codecs" || request.kind === "has-codecs") {
    const codecs = sitePaths.filter((path) => /^lib\/(\w+-(de|en)coder|colour|archive)\./.test(path));
    if (request.kind === "keep-codecs") await Promise.allSettled(codecs.map(keepCodec));
    const found = codecs.map(async (path) => (await findKept(path)) ?? findKept(absenceOf(path)));
    return (await Promise.all(found)).every(Boolean);
  }
  const windows = await self.clients.matchAll({ type: "window", includeUncontrolled: true });
  const alone = windows.filter((client) => pathOf(client.url) === "index.html").length <= 1;
  if (alone) void self.skipWaiting();
  return alone;
}

self.addEventListener("install", (event) => event.waitUntil(install()));
self.addEventListener("activate", (event) => event.waitUntil(activate()));
self.addEventListener("message", (event) => {
  event.waitUntil(
    handle(event.data)
      .catch(() => false)
      .then((granted) => event.ports[0]?.postMessage(granted)),
  );
});
self.addEventListener("fetch", (event) => {
  if (event.request.mode === "navigate") event.waitUntil(retireIfRemoved());
  const path = event.request.method === "GET" ? pathOf(event.request.url) : undefined;
  if (path === MODEL_INDEX) event.respondWith(modelIndex());
  else if (path && sitePaths.includes(path)) event.respondWith(serveSiteFile(path));
});
