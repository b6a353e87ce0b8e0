import type { ModelStore } from "../../api/model-store.ts";
import { createWebStore } from "./web-store.ts";

export async function openStore(modelsUrl: string | undefined): Promise<ModelStore> {
  if (modelsUrl && !modelsUrl.startsWith("file:")) return createWebStore(modelsUrl);
  const { createFolderStore } = await import("../../node/folder-store.ts");
  return createFolderStore(modelsUrl && process.getBuiltinModule("node:url").fileURLToPath(modelsUrl));
}
