/**
 * Serves one version of the site, whole, from a cache: offline, and with the isolation headers that a host lacks.
 * Every file is checked against its digest from the build, so two versions cannot mix.
 */

import { files, sizes } from "kakudai:site";
import headersFile from "../../headers/_headers";
import { NotServed } from "../lib/api/receive.ts";
import type { Kept, Needs, WorkerRequest } from "./service-worker-client.ts";
import {
  bytesSoFar,
  CACHE_NAME,
  CACHE_PREFIX,
  download,
  findKept,
  keep,
  relay,
  scope,
  siteFile,
} from "./service-worker-files.ts";

declare const self: ServiceWorkerGlobalScope;

const MODEL_INDEX = "models/index.json";
const PAGES = ["index.html", "bench/index.html"];
const PAGE_SCRIPT = "main.js";
const INDEX_MILLISECONDS = 1000;
/** A request that hangs would keep this version from making way for the next. */
const CHECK_MILLISECONDS = 3000;

const after = (milliseconds: number) =>
  new Promise<undefined>((resolve) => setTimeout(() => resolve(undefined), milliseconds));

const siteHeaders = [...headersFile.matchAll(/^ +([\w-]+): (.+)$/gm)];
const sitePaths = Object.keys(files);

/** What every visit needs. The rest of the library, and the benchmark, are kept once they have been used. */
const isShell = (path: string) => !/^(lib|bench)\//.test(path) || /^lib\/(kakudai|worker)\.js$/.test(path);
const isCodec = (path: string) => /^lib\/(\w+-(de|en)coder|colour|checkpoint|archive|video)\./.test(path);
const isOnnxWriter = (path: string) => path.startsWith("lib/onnx-writer.");
/** For a licence, or a limit on a file's size. */
const mayBeLeftOut = (path: string) => /^lib\/(heic-decoder|ort-webgpu)\./.test(path);
const absenceOf = (path: string) => `absent/${path}`;

/** How many requests to keep files are being worked on. */
let keepings = 0;

function pathOf(url: string): string | undefined {
  const address = url.replace(/[?#].*/, "").replace(/\/$/, "/index.html");
  return address.startsWith(scope) ? address.slice(scope.length) : undefined;
}

/** Of a file that the host leaves out, there is nothing to keep but that fact. */
async function keepFile(path: string): Promise<void> {
  try {
    await siteFile(path);
  } catch (error) {
    if (!(error instanceof NotServed && mayBeLeftOut(path))) throw error;
    await keep(absenceOf(path), new Response());
  }
}

/** Three at a time, as a request that waits for one of the browser's six connections looks like a stalled one. */
async function keepFiles(paths: string[]): Promise<void> {
  const left = [...paths];
  const work = async () => {
    while (left.length > 0) await keepFile(left.shift()!);
  };
  await Promise.all([work(), work(), work()]);
}

/** A file that cannot be had may have changed with a new version, which the page then offers. */
async function serveSiteFile(path: string, event: FetchEvent): Promise<Response> {
  const kept = await findKept(path);
  if (kept) return isolate(kept);
  // A browser might run the start of a script, so that waits for the check of its digest.
  const whole = /\.(wasm|onnx)$/.test(path) ? undefined : download(path);
  const { response, ended } = whole ? { response: whole, ended: whole } : relay(path);
  event.waitUntil(ended.catch(() => void self.registration.update().catch(() => undefined)));
  return isolate(await response);
}

/** Models come and go between builds, so their list is fresh whenever the host gives one soon enough. */
async function modelIndex(): Promise<Response> {
  const [{ response: fresh, ended }, kept] = [relay(MODEL_INDEX), await findKept(MODEL_INDEX)];
  const settled = ended.then(
    () => fresh,
    async () => ((await fresh).status === 404 ? fresh : undefined),
  );
  if (!kept) return fresh;
  const answer = await Promise.race([settled, after(INDEX_MILLISECONDS)]);
  if (answer?.status === 404) await (await caches.open(CACHE_NAME)).delete(scope + MODEL_INDEX);
  return answer ?? kept;
}

/** A host that has chosen an embedder policy keeps its own headers. */
function isolate(response: Response): Response {
  if (!response.ok) return response;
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
    if (index?.ok) await keep(MODEL_INDEX, index);
  }
  // Whatever worked offline before an update works after it.
  // The first release had TIFF's codec in one file, where there are now two.
  const wasUsed = (path: string) =>
    [path, path.replace(/\.wasm$/, ".js"), absenceOf(path)].some((name) => used.has(name));
  // Release f01ed97 converted colours without a module of their own.
  const needsColour = sitePaths.filter(isCodec).some(wasUsed);
  // The releases wrote graphs for ONNX Runtime in the core.
  const needsWriter = sitePaths.some((path) => path.startsWith("lib/ort-") && wasUsed(path));
  const isWanted = (path: string) =>
    isShell(path) ||
    wasUsed(path) ||
    (needsColour && path.startsWith("lib/colour.")) ||
    (needsWriter && isOnnxWriter(path));
  await keepFiles(sitePaths.filter(isWanted));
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

/** What any job needs. */
const isBasic = (path: string, build: Needs["build"]) =>
  path.includes(`core-${build}.`) || path.endsWith(".onnx");

function pathsFor({ build, backends }: Needs): string[] {
  // "auto" may take our own GPU back end.
  const isOfBackend = (path: string) =>
    path === "lib/webgpu.js" ||
    backends.some(
      (name) => name.startsWith("ort-") && (path.startsWith(`lib/${name}`) || isOnnxWriter(path)),
    );
  return sitePaths.filter((path) => isBasic(path, build) || isCodec(path) || isOfBackend(path));
}

async function whatIsKept(paths: string[]): Promise<Kept> {
  const isBusy = keepings > 0;
  let [total, done, isWhole] = [0, 0, true];
  for (const path of paths) {
    const coming = bytesSoFar(path);
    // The page works without a codec that the host leaves out, but not without the chosen back end.
    const isKept = (await findKept(path)) ?? (isCodec(path) && (await findKept(absenceOf(path))));
    total += sizes[path]!;
    done += isKept ? sizes[path]! : coming;
    isWhole &&= !!isKept;
  }
  return { fraction: isWhole ? 1 : Math.min(done / total, 0.99), isBusy };
}

async function handle(request: WorkerRequest): Promise<boolean | Kept> {
  switch (request.kind) {
    case "keep":
      modelIndex().catch(() => undefined);
      await keepFiles(sitePaths.filter((path) => isBasic(path, request.build)));
      return true;
    case "keep-all":
      keepings++;
      keepFiles(pathsFor(request))
        .catch(() => undefined)
        .finally(() => keepings--);
      return whatIsKept(pathsFor(request));
    case "what-is-kept":
      return whatIsKept(pathsFor(request));
    case "take-over":
      return takeOverIfAlone();
    case "stay":
      return true;
  }
}

async function takeOverIfAlone(): Promise<boolean> {
  const windows = await self.clients.matchAll({ type: "window", includeUncontrolled: true });
  const alone = windows.filter((client) => PAGES.includes(pathOf(client.url) ?? "")).length <= 1;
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
  else if (path && sitePaths.includes(path)) event.respondWith(serveSiteFile(path, event));
});
