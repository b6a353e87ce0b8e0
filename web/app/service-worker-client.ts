/** The page's side of service-worker.ts. */

import { signal } from "@preact/signals";
import type { BackendName, BuildName } from "kakudai";

/** What decides which of the library's files a job can need, besides the codecs. */
export interface Needs {
  build: BuildName | undefined;
  backends: BackendName[];
}

export interface Kept {
  /** Of the needed files' bytes. It is 1 only when all are kept. */
  fraction: number;
  isBusy: boolean;
}

export type WorkerRequest =
  | { kind: "keep"; build: BuildName }
  | ({ kind: "keep-all" | "what-is-kept" } & Needs)
  | { kind: "take-over" | "stay" };

type AnswerTo<Request> = Request extends Needs ? Kept | false : boolean;

/** How long the page may wait for the worker before it starts as it is. */
const PATIENCE_MS = 8000;

/** A newer version, which takes over when the user asks or when the last tab has closed. */
export const waitingUpdate = signal<ServiceWorker>();

/** The top of the site, from the page's own address. */
let siteFolder = "./";

async function register(): Promise<ServiceWorkerRegistration> {
  const registration = await navigator.serviceWorker.register(`${siteFolder}service-worker.js`);
  watchForUpdate(registration);
  return registration;
}

function watchForUpdate(registration: ServiceWorkerRegistration): void {
  const look = () => {
    waitingUpdate.value = (registration.active && registration.waiting) ?? undefined;
    for (const worker of [registration.installing, registration.waiting])
      if (worker) worker.onstatechange = look;
  };
  registration.onupdatefound = look;
  look();
}

const patience = () => new Promise<false>((resolve) => setTimeout(resolve, PATIENCE_MS, false));

function ask<Request extends WorkerRequest>(
  worker: ServiceWorker,
  request: Request,
): Promise<AnswerTo<Request>> {
  const { port1, port2 } = new MessageChannel();
  worker.postMessage(request, [port2]);
  return new Promise((resolve) => {
    port1.onmessage = (event) => resolve(event.data);
  });
}

/** Resolves to false where the worker cannot be installed. */
async function activates(): Promise<boolean> {
  const { installing } = await register();
  return new Promise((resolve) => {
    void navigator.serviceWorker.ready.then(() => resolve(true));
    installing?.addEventListener("statechange", () => installing.state === "redundant" && resolve(false));
  });
}

/** Reloads into the new version. Gives false where another tab still runs this one. */
export async function applyUpdate(): Promise<boolean> {
  navigator.serviceWorker.oncontrollerchange = () => location.reload();
  const isTaking = await ask(waitingUpdate.value!, { kind: "take-over" });
  if (!isTaking) navigator.serviceWorker.oncontrollerchange = null;
  return isTaking;
}

/** Reloads the page if that brings isolation, and then never resolves. The load that follows never reloads again. */
export async function startServiceWorker(folder = siteFolder): Promise<void> {
  siteFolder = folder;
  try {
    // Session storage would not do: isolated and plain loads can see different copies of it.
    const justReloaded = history.state === "reloaded";
    history.replaceState(null, "");
    navigator.serviceWorker.onmessage = ({ source }) => void ask(source as ServiceWorker, { kind: "stay" });
    navigator.serviceWorker.getRegistration().then(
      (known) => known && watchForUpdate(known),
      () => undefined,
    );
    if (justReloaded || window.top !== window || navigator.serviceWorker.controller || crossOriginIsolated)
      return;
    if (!(await Promise.race([activates(), patience()]))) return;
    history.replaceState("reloaded", "");
    location.reload();
    await new Promise(() => undefined);
  } catch {
    // Without service workers or storage, the page runs as the host serves it.
  }
}

/** Gives false without a service worker: the site then needs a network, like any other. */
export async function askServiceWorker<Request extends WorkerRequest>(
  request: Request,
): Promise<AnswerTo<Request> | false> {
  try {
    if (!(await navigator.serviceWorker.getRegistration())?.active && !(await activates())) return false;
    const { active } = await navigator.serviceWorker.ready;
    return await ask(active!, request);
  } catch {
    return false;
  }
}
