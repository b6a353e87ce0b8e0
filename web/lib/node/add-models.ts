/** Installing models from what their makers distribute: a ZIP archive or its unpacked folder. */

import { readdir, readFile, stat } from "node:fs/promises";
import { resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { crc32 } from "node:zlib";
import { openPromise } from "yauzl";
import { type CatalogueFile, MAX_FILE_BYTES } from "../api/catalogue.ts";
import { KakudaiError, messageOf } from "../api/errors.ts";
import { externalFiles, isIntact, locate, modelsFolder } from "./models-folder.ts";
import { writeAtomically } from "./write-atomically.ts";

interface Candidate {
  path: string;
  /** Undefined where the archive's own check fails. */
  read(): Promise<Uint8Array | undefined>;
}

export interface Additions {
  /** Paths under the models folder. */
  added: string[];
  /** Paths in the source that have a known name but another content. */
  refused: string[];
}

async function* inFolder(folder: string): AsyncGenerator<Candidate> {
  for (const name of await readdir(folder, { recursive: true })) {
    const path = resolve(folder, name);
    yield { path, read: () => readFile(path) };
  }
}

async function* inArchive(archive: string): AsyncGenerator<Candidate> {
  const zip = await openPromise(archive);
  for await (const entry of zip.eachEntry()) {
    const read = async () => {
      if (entry.uncompressedSize > MAX_FILE_BYTES) return undefined;
      const content = await buffer(await zip.openReadStreamPromise(entry));
      return crc32(content) === entry.crc32 ? content : undefined;
    };
    yield { path: entry.fileName, read };
  }
}

function recognise(path: string): CatalogueFile | undefined {
  const rooted = `/${path.replaceAll("\\", "/")}`;
  // The first folder of a pinned file is ours and not its makers'. Where no digest is checked the whole path must
  // match, as nunif has both cunet/art/scale2x.onnx and swin_unet/art/scale2x.onnx.
  const endingOf = (file: CatalogueFile) =>
    file.isReplaceable ? `/${file.path}` : file.path.replace(/^[^/]+/, "");
  return externalFiles.find((file) => rooted.endsWith(endingOf(file)));
}

/** Copies every catalogue file that `source` holds into the models folder. */
export async function addModels(source: string, signal?: AbortSignal): Promise<Additions> {
  const additions: Additions = { added: [], refused: [] };
  try {
    const candidates = (await stat(source)).isDirectory() ? inFolder(source) : inArchive(source);
    for await (const { path, read } of candidates) {
      signal?.throwIfAborted();
      const file = recognise(path);
      if (!file) continue;
      const content = await read();
      if (content && (file.isReplaceable || isIntact(file, content))) {
        await writeAtomically(locate(modelsFolder(), file), content);
        additions.added.push(file.path);
      } else {
        additions.refused.push(path);
      }
    }
  } catch (error) {
    signal?.throwIfAborted();
    throw new KakudaiError("bad-model", `Models cannot be added from ${source}: ${messageOf(error)}`);
  }
  return additions;
}
