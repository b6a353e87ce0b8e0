/** The page's one upscaler, and what this device and this site can offer. */

import { computed, effect, signal, untracked } from "@preact/signals";
import { type BuildName, createUpscaler, type ModelInfo, type Upscaler } from "kakudai";
import { askServiceWorker } from "../service-worker-client.ts";
import { settings } from "./settings.ts";

const RETRY_MILLISECONDS = 3000;

interface Device {
  build: BuildName;
  threads: number;
  models: ModelInfo[];
}

/** Undefined until the upscaler has started. */
export const device = signal<Device>();
export const startFailure = signal<unknown>();
export const isOnline = signal(navigator.onLine);
export const hasWebGpu = signal(false);
export const threads = computed(() => settings.value.threads);

let current: Promise<Upscaler> | undefined;

async function replace(previous: Promise<Upscaler> | undefined, threads: number): Promise<Upscaler> {
  const old = await previous?.catch(() => undefined);
  await old?.dispose();
  const upscaler = await createUpscaler(threads > 0 ? { threads } : {});
  device.value = { build: upscaler.build, threads: upscaler.threads, models: await upscaler.models() };
  void askServiceWorker({ kind: "keep", build: upscaler.build });
  return upscaler;
}

function restart(): Promise<Upscaler> {
  startFailure.value = undefined;
  current = replace(current, threads.value);
  current.catch((error) => {
    startFailure.value = error;
  });
  return current;
}

/** What is installed, and what is kept for offline use, changes with jobs and with the network. */
export async function refreshModels(): Promise<void> {
  const models = await current?.then((upscaler) => upscaler.models()).catch(() => undefined);
  if (models && device.value) device.value = { ...device.value, models };
}

/** Starts the upscaler now, and again whenever the thread count changes. */
export function startUpscaler(): void {
  effect(() => {
    threads.value;
    untracked(restart);
  });
  effect(() => {
    if (!device.value?.models.some(({ unsure }) => unsure)) return;
    const timer = setTimeout(refreshModels, RETRY_MILLISECONDS);
    return () => clearTimeout(timer);
  });
  for (const type of ["online", "offline"]) {
    addEventListener(type, () => {
      isOnline.value = navigator.onLine;
      if (isOnline.value && startFailure.value) void restart();
      void refreshModels();
    });
  }
  navigator.gpu?.requestAdapter().then((adapter) => {
    hasWebGpu.value = adapter !== null;
  });
}

/** The running upscaler. After a failed start, this tries again. */
export function getUpscaler(): Promise<Upscaler> {
  return current && !startFailure.peek() ? current : untracked(restart);
}
