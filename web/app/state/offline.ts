/** Keeping all that the present settings need, and the codecs, for use without a network. */

import { computed, effect, signal } from "@preact/signals";
import type { BackendName, ModelName } from "kakudai";
import { askServiceWorker, type Kept, type Needs } from "../service-worker-client.ts";
import { cleanerFor, inEffect, infoOf, model } from "./choices.ts";
import { device, getUpscaler, refreshModels } from "./device.ts";
import { asOption, ownModels } from "./own-model.ts";

const POLL_MILLISECONDS = 250;

/** Equal for equal needs. */
const needsKey = computed(() => {
  const backend = inEffect("backend");
  const backends: BackendName[] = backend === "auto" ? [] : [backend];
  const chain = [cleanerFor(model.value) ?? [], model.value].flat();
  const own = ownModels.value.filter(({ id }) => chain.includes(id));
  // Only running an ONNX file tells whether the engine can do without ONNX Runtime.
  if (own.some((each) => "onnx" in asOption(each))) backends.push("ort-wasm");
  // An own model is kept already.
  const names = chain.filter((name) => !own.some(({ id }) => id === name));
  return JSON.stringify({ names, backends, build: device.value?.build });
});

const needsOf = (key: string): Needs & { names: ModelName[] } => JSON.parse(key);
const areKept = (names: ModelName[]) => names.every((name) => infoOf(name)?.kept);

const checks = signal(0);
const keptNeeds = signal<string>();
const latest = signal<{ key: string; state: number | "failed" }>();

export const worksOffline = computed(
  () => keptNeeds.value === needsKey.value && areKept(needsOf(needsKey.value).names),
);

/** How far the keeping has come, or that it failed. */
export const keeping = computed(() =>
  latest.value?.key === needsKey.value ? latest.value.state : undefined,
);

async function askAbout(kind: "keep-all" | "what-is-kept", key: string): Promise<Kept> {
  const { build, backends } = needsOf(key);
  return (await askServiceWorker({ kind, build, backends })) || { fraction: 0, isBusy: false };
}

async function check(key: string): Promise<void> {
  const { fraction } = await askAbout("what-is-kept", key);
  if (key === needsKey.peek()) keptNeeds.value = fraction === 1 ? key : undefined;
}

// Nothing is asked before the setting is first shown.
effect(() => {
  if (checks.value > 0) void check(needsKey.value);
});

export async function checkOffline(): Promise<void> {
  await refreshModels();
  checks.value++;
}

/** Asking again and again also keeps the service worker running, and notices when it has been stopped. */
async function keepSiteFiles(key: string, report: (fraction: number) => void): Promise<void> {
  let kept = await askAbout("keep-all", key);
  while (kept.isBusy) {
    report(kept.fraction);
    await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
    kept = await askAbout("what-is-kept", key);
  }
  if (kept.fraction < 1) throw new Error("Not all of the site's files are kept.");
  report(1);
}

async function keepModels(names: ModelName[], report: (fraction: number) => void): Promise<void> {
  const upscaler = await getUpscaler();
  for (const [index, name] of names.entries())
    await upscaler.keepModel(name, {
      onProgress: ({ fraction }) => report((index + fraction) / names.length),
    });
}

export async function keepForOffline(): Promise<void> {
  const key = needsKey.value;
  const { names } = needsOf(key);
  // A model and the site's files are of much the same size.
  const modelShare = areKept(names) ? 0 : 0.5;
  let [ofModel, ofSite] = [0, 0];
  const show = () => {
    latest.value = { key, state: modelShare * ofModel + (1 - modelShare) * ofSite };
  };
  show();
  const outcomes = await Promise.allSettled([
    keepModels(names, (fraction) => {
      ofModel = fraction;
      show();
    }),
    keepSiteFiles(key, (fraction) => {
      ofSite = fraction;
      show();
    }),
  ]);
  const isKept = outcomes.every(({ status }) => status === "fulfilled");
  // So that the browser does not clear them when it is short of room.
  if (isKept) void navigator.storage?.persist?.();
  await Promise.all([refreshModels(), check(key)]);
  latest.value = isKept ? undefined : { key, state: "failed" };
}
