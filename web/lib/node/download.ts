import { type CatalogueFile, MAX_FILE_BYTES } from "../api/catalogue.ts";
import { KakudaiError, messageOf } from "../api/errors.ts";
import type { Transfer } from "../api/model-store.ts";
import { receive } from "../api/receive.ts";
import { isIntact, locate } from "./models-folder.ts";

const SILENCE_SECONDS = 8;

/** `KAKUDAI_MIRROR`, which is laid out like a models folder, stands in for all the makers. */
function addressOf(file: CatalogueFile): string {
  const mirror = process.env.KAKUDAI_MIRROR;
  return mirror ? `${mirror.replace(/\/$/, "")}/${file.path}` : String(file.url);
}

/** Fetches and verifies a file. `folder` is where a failure tells the user to put it by hand. */
export async function download(
  file: CatalogueFile,
  folder: string,
  transfer: Transfer,
): Promise<Uint8Array<ArrayBuffer>> {
  const url = addressOf(file);
  try {
    const patience = { silenceSeconds: SILENCE_SECONDS, maxBytes: file.bytes ?? MAX_FILE_BYTES };
    const content = await receive(url, patience, transfer);
    if (!isIntact(file, content)) throw new Error("what came does not have the expected SHA-256");
    return content;
  } catch (error) {
    transfer.signal.throwIfAborted();
    throw new KakudaiError(
      "download-failed",
      `${url} could not be downloaded: ${messageOf(error)}. Try again, ` +
        `or put that file at ${locate(folder, file)}, or use the model "lite", which needs no download.`,
    );
  }
}
