import { basename } from "node:path";
import { type UnzipFileInfo, unzipSync } from "fflate/browser";
import { type CatalogueFile, MAX_FILE_BYTES } from "../api/catalogue.ts";
import { downloadProblem, KakudaiError } from "../api/errors.ts";
import type { Transfer } from "../api/model-store.ts";
import type { Receive } from "../api/receive.ts";
import { isIntact, locate } from "./models-folder.ts";

const SILENCE_SECONDS = 8;

/** The files of one archive are wanted one after another. */
const ARCHIVE_KEPT_MILLISECONDS = 10_000;

const archives = new Map<string, Promise<Uint8Array>>();

/** `KAKUDAI_MIRROR`, which is laid out like a models folder, stands in for all the makers. */
function sourceOf(file: CatalogueFile): { url: string; isArchived?: boolean } {
  const mirror = process.env.KAKUDAI_MIRROR;
  return mirror ? { url: `${mirror.replace(/\/$/, "")}/${file.path}` } : { ...file, url: String(file.url) };
}

async function fromArchive(
  receive: Receive,
  url: string,
  file: CatalogueFile,
  transfer: Transfer,
): Promise<Uint8Array<ArrayBuffer>> {
  if (!archives.has(url)) {
    const coming = receive(url, { ...transfer, silenceSeconds: SILENCE_SECONDS, maxBytes: MAX_FILE_BYTES });
    const forget = () => archives.delete(url);
    coming.then(() => setTimeout(forget, ARCHIVE_KEPT_MILLISECONDS).unref(), forget);
    archives.set(url, coming);
  }
  const filter = ({ name, originalSize }: UnzipFileInfo) =>
    basename(name) === basename(file.path) && originalSize === file.bytes;
  const [content] = Object.values(unzipSync(await archives.get(url)!, { filter }));
  if (!content) throw new Error(`it does not hold the expected ${basename(file.path)}`);
  return content as Uint8Array<ArrayBuffer>;
}

/** Fetches and verifies a file. `folder` is where a failure tells the user to put it by hand. */
export async function download(
  receive: Receive,
  file: CatalogueFile,
  folder: string,
  transfer: Transfer,
): Promise<Uint8Array<ArrayBuffer>> {
  const { url, isArchived } = sourceOf(file);
  try {
    const patience = { silenceSeconds: SILENCE_SECONDS, maxBytes: file.bytes ?? MAX_FILE_BYTES };
    const content = await (isArchived
      ? fromArchive(receive, url, file, transfer)
      : receive(url, { ...transfer, ...patience }));
    if (!isIntact(file, content)) throw new Error("what came does not have the expected SHA-256");
    return content;
  } catch (error) {
    transfer.signal.throwIfAborted();
    throw new KakudaiError(
      "download-failed",
      `${downloadProblem(url, error)} Try again, ` +
        `or put that file at ${locate(folder, file)}, or use the model "lite", which needs no download.`,
    );
  }
}
