import type { ModelStore } from "../../api/model-store.ts";
import { isNode } from "../../api/platform.ts";
import { receive } from "../../api/receive.ts";
import { createWebStore } from "./web-store.ts";

export async function openStore(modelsUrl: string | undefined): Promise<ModelStore> {
  const receiveHere = isNode
    ? (await import("../../node/receive-in-node.ts")).receiveInNode(async () => ({ nodeFetch: fetch }))
    : receive;
  if (modelsUrl && !modelsUrl.startsWith("file:")) return createWebStore(receiveHere, modelsUrl);
  const { createFolderStore } = await import("../../node/folder-store.ts");
  const folder = modelsUrl && process.getBuiltinModule("node:url").fileURLToPath(modelsUrl);
  return createFolderStore(receiveHere, folder);
}
