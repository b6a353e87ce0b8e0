/** Turns what callers pass as files into what the worker takes. */

import { badOption, KakudaiError, messageOf, naming } from "../api/errors.ts";
import { isBytes } from "../api/option-rules.ts";
import { modelFileKeys } from "../api/options.ts";
import type { JobRequest, ModelFiles, PictureFile, SendModel, SentModel } from "../api/protocol.ts";
import type { Bytes, ModelName, UpscaleOptions, UserModel } from "../api/types.ts";

/** A file must fit in the core's heap beside what it decodes to. */
const MAX_FILE_BYTES = 1_000_000_000;
/** Copying a larger file would hold the page up. */
const MAX_KEPT_BYTES = 16_000_000;
/** A larger file is read in chunks. */
const MAX_BYTES_AT_ONCE = 16_000_000;

/** A file that stays as it was when the call was made, however long its job waits. */
export interface Held<T> {
  /** A fresh copy, and the buffers in it to transfer. */
  read(): Promise<[T, ArrayBuffer[]]>;
}

const ids = new WeakMap<Blob, number>();
let nextId = 0;
let latestRead = new WeakMap<Blob, Uint8Array<ArrayBuffer>>();

export const newId = () => nextId++;

/** A Blob never changes, so the worker can keep what it made of one under this number. */
function idOf(blob: Blob): number {
  if (!ids.has(blob)) ids.set(blob, newId());
  return ids.get(blob)!;
}

function toBlob(bytes: Bytes): Blob {
  if (bytes instanceof Blob) return bytes;
  // A Blob takes no view of shared memory.
  const shared = ArrayBuffer.isView(bytes) && !(bytes.buffer instanceof ArrayBuffer);
  return new Blob([shared ? new Uint8Array(bytes) : (bytes as BufferSource)]);
}

export function nameOf(bytes: Bytes): string | undefined {
  return "name" in bytes ? String(bytes.name) : undefined;
}

export function checkSize(bytes: number): void {
  if (bytes > MAX_FILE_BYTES)
    throw new KakudaiError("too-large", `The file has ${bytes} bytes, and the limit is ${MAX_FILE_BYTES}.`);
}

/** Node's `arrayBuffer` holds a file from the disk in memory twice. */
async function readInChunks(blob: Blob): Promise<Uint8Array<ArrayBuffer>> {
  const content = new Uint8Array(blob.size);
  let filled = 0;
  const write = (chunk: Uint8Array) => {
    content.set(chunk, filled);
    filled += chunk.length;
  };
  await blob.stream().pipeTo(new WritableStream({ write }));
  if (filled < blob.size) throw new Error("it has changed");
  return content;
}

async function contentOf(blob: Blob, code: "bad-picture" | "bad-model"): Promise<Uint8Array<ArrayBuffer>> {
  checkSize(blob.size);
  try {
    return blob.size > MAX_BYTES_AT_ONCE
      ? await readInChunks(blob)
      : new Uint8Array(await blob.arrayBuffer());
  } catch (error) {
    throw new KakudaiError(code, `The file could not be read (${messageOf(error)}). Choose it again.`);
  }
}

/**
 * A page previews a picture and then upscales it. With the content in memory, that job starts before the page
 * repaints and not after, which is about 15 ms sooner.
 */
async function pictureContentOf(blob: Blob): Promise<Uint8Array<ArrayBuffer>> {
  const kept = latestRead.get(blob);
  if (kept) return kept.slice();
  const content = await contentOf(blob, "bad-picture");
  latestRead = new WeakMap(content.length <= MAX_KEPT_BYTES ? [[blob, content.slice()]] : []);
  return content;
}

export function holdPicture(picture: Bytes): Held<PictureFile> & { id: number } {
  if (!isBytes(picture))
    throw badOption("The picture must be a File, a Blob, an ArrayBuffer or a Uint8Array.");
  const blob = toBlob(picture);
  const name = nameOf(picture);
  const id = idOf(blob);
  return {
    id,
    async read() {
      const content = await naming(name, () => pictureContentOf(blob));
      return [{ id, name, content }, [content.buffer]];
    },
  };
}

/** Runs `call` with the models' files only if it needs them: reading, copying and hashing them can take longer than a job. */
export type HeldModels = <T>(
  call: (models: Held<JobRequest["models"]>) => Promise<T | SendModel>,
) => Promise<T>;

function holdModel(model: ModelName | UserModel) {
  if (typeof model !== "object") return { isNew: false, sent: model, withFiles: async () => model };
  const keys = modelFileKeys(model);
  const given = keys.map((key): Bytes => Reflect.get(model, key));
  const name = String(model.name ?? nameOf(given[0]!) ?? "custom");
  const blobs = given.map(toBlob);
  const isNew = blobs.some((blob) => !ids.has(blob));
  const sent: SentModel = { id: blobs.map(idOf).join(), name, range: model.range, order: model.order };
  async function withFiles(): Promise<SentModel> {
    const contents = await naming(name, () => Promise.all(blobs.map((blob) => contentOf(blob, "bad-model"))));
    return {
      ...sent,
      files: Object.fromEntries(keys.map((key, index) => [key, contents[index]])) as ModelFiles,
    };
  }
  return { isNew, sent, withFiles };
}

export function holdModels(option: UpscaleOptions["model"]): HeldModels {
  const held = [option ?? []].flat().map(holdModel);
  const withFiles: Held<JobRequest["models"]> = {
    async read() {
      const models = await Promise.all(held.map((model) => model.withFiles()));
      const contents = models.flatMap((model) =>
        typeof model === "object" ? Object.values(model.files!) : [],
      );
      return [models, contents.map(({ buffer }) => buffer)];
    },
  };
  return async (call) => {
    const answer = held.some(({ isNew }) => isNew)
      ? "send-model"
      : await call({ read: async () => [held.map(({ sent }) => sent), []] });
    return answer === "send-model" ? (call(withFiles) as Promise<never>) : answer;
  };
}
