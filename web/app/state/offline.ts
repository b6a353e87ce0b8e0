/** Keeping all that the present settings need, and the codecs, for use without a network. */

import { computed, effect, signal } from "@preact/signals";
import type { BackendName, ModelName } from "kakudai";
import { askServiceWorker, type Kept, type Needs } from "../service-worker-client.ts";
import { inEffect, infoOf, model, ownModelInUse } from "./choices.ts";
import { device, getUpscaler, refreshModels } from "./device.ts";

const POLL_MILLISECONDS = 250;

/** Equal for equal needs. */
const needsKey = computed(() => {
  const backend = inEffect("backend");
  const backends: BackendName[] = backend === "auto" ? [] : [backend];
  // Only running an ONNX file tells whether the engine can do without ONNX Runtime.
  if (ownModelInUse.value?.files.length === 1) backends.push("ort-wasm");
  // An own model is kept already.
  const name = ownModelInUse.value ? "lite" : model.value;
  return JSON.stringify({ name, backends, build: device.value?.build });
});

const needsOf = (key: string): Needs & { name: ModelName } => JSON.parse(key);

const checks = signal(0);
const keptNeeds = signal<string>();
const latest = signal<{ key: string; state: number | "failed" }>();

export const worksOffline = computed(
  () => keptNeeds.value === needsKey.value && infoOf(needsOf(needsKey.value).name)?.kept === true,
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

async function keepModel(name: ModelName, report: (fraction: number) => void): Promise<void> {
  await (await getUpscaler()).keepModel(name, { onProgress: ({ fraction }) => report(fraction) });
}

export async function keepForOffline(): Promise<void> {
  const key = needsKey.value;
  const { name } = needsOf(key);
  // A model and the site's files are of much the same size.
  const modelShare = infoOf(name)?.kept ? 0 : 0.5;
  let [ofModel, ofSite] = [0, 0];
  const show = () => {
    latest.value = { key, state: modelShare * ofModel + (1 - modelShare) * ofSite };
  };
  show();
  const outcomes = await Promise.allSettled([
    keepModel(name, (fraction) => {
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
