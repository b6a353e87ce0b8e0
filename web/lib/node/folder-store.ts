import { existsSync } from "node:fs";
import { type CatalogueFile, catalogue } from "../api/catalogue.ts";
import { KakudaiError } from "../api/errors.ts";
import type { ModelStore } from "../api/model-store.ts";
import type { Receive } from "../api/receive.ts";
import { download } from "./download.ts";
import { installedPaths, locate, modelsFolder, readIntact } from "./models-folder.ts";
import { writeAtomically } from "./write-atomically.ts";

function unavailable(folder: string, file: CatalogueFile): KakudaiError {
  const path = locate(folder, file);
  const model = catalogue.find(({ networks }) =>
    networks.some(({ files }) => files.some((own) => own.path === file.path)),
  );
  const remedy = `Put it there from ${file.url}, or run \`kakudai models get ${model?.name}\`.`;
  return existsSync(path)
    ? new KakudaiError("bad-model", `${path} is damaged: it does not have the expected SHA-256. ${remedy}`)
    : new KakudaiError("model-missing", `${path} is missing. ${remedy}`);
}

/**
 * The models in `chosenFolder`, else in `KAKUDAI_MODELS`, else in the user's cache. Only the cache fills and heals
 * itself, and only with files whose digests are pinned.
 */
export function createFolderStore(receive: Receive, chosenFolder?: string): ModelStore {
  const folder = chosenFolder ?? modelsFolder();
  const isCache = chosenFolder === undefined && !process.env.KAKUDAI_MODELS;
  return {
    kept: async () => new Set(installedPaths(folder)),
    served: async () => [],
    async read(file, transfer) {
      const kept = await readIntact(folder, file);
      if (kept) return kept;
      if (!isCache || !file.sha256) throw unavailable(folder, file);
      const content = await download(receive, file, folder, transfer);
      // A full or read-only cache costs another download next time, not this job.
      await writeAtomically(locate(folder, file), content).catch(() => undefined);
      return content;
    },
  };
}
