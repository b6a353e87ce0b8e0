import type { ModelStore } from "../../api/model-store.ts";
import { isNode } from "../../api/platform.ts";
import { receive } from "../../api/receive.ts";
import { importAsset } from "../assets.ts";
import { createWebStore } from "./web-store.ts";

export async function openStore(modelsUrl: string | undefined): Promise<ModelStore> {
  const receiveHere = isNode
    ? (await import("../../node/receive-in-node.ts")).receiveInNode(() => importAsset("node-fetch.js"))
    : receive;
  if (modelsUrl && !modelsUrl.startsWith("file:")) return createWebStore(receiveHere, modelsUrl);
  const { createFolderStore } = await import("../../node/folder-store.ts");
  const folder = modelsUrl && process.getBuiltinModule("node:url").fileURLToPath(modelsUrl);
  return createFolderStore(receiveHere, folder);
}
