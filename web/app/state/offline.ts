/** Keeping a whole model, and the codecs, for use without a network. */

import { signal } from "@preact/signals";
import type { ModelName } from "kakudai";
import { askServiceWorker } from "../service-worker-client.ts";
import { getUpscaler, refreshModels } from "./device.ts";

export const hasCodecs = signal(false);
/** How far it has come, or that it failed. */
export const keeping = signal<{ model: ModelName; state: number | "failed" }>();

export async function checkOffline(): Promise<void> {
  await refreshModels();
  hasCodecs.value = await askServiceWorker({ kind: "has-codecs" });
}

export async function keepForOffline(model: ModelName): Promise<void> {
  keeping.value = { model, state: 0 };
  const codecs = askServiceWorker({ kind: "keep-codecs" });
  const onProgress = ({ fraction }: { fraction: number }) => {
    keeping.value = { model, state: 0.9 * fraction };
  };
  const isKept = await getUpscaler()
    .then((upscaler) => upscaler.keepModel(model, { onProgress }))
    .then(
      () => codecs,
      () => false,
    );
  // So that the browser does not clear them when it is short of room.
  if (isKept) void navigator.storage?.persist?.();
  await checkOffline();
  keeping.value = isKept ? undefined : { model, state: "failed" };
}
