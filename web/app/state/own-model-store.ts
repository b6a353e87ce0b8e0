/** Keeps users' own models in the browser. */

import type { ModelTraits } from "kakudai";

/** Its number is the version of what it stores: under each model's id, a form with its files and its traits as JSON. */
const CACHE_NAME = "kakudai-own-models-v1";

export interface OwnModel {
  id: `own-${string}`;
  /** An .onnx, or a .param and its .bin. */
  files: File[];
  traits: ModelTraits;
}

const addressOf = (id: string) => `${location.origin}/own-models/${id}`;

/** Tells whether it is kept: storage may be blocked or full. */
export async function keep({ id, files, traits }: OwnModel): Promise<boolean> {
  const form = new FormData();
  form.set("about", JSON.stringify({ id, traits, names: files.map(({ name }) => name) }));
  for (const file of files) form.append("file", file);
  try {
    await (await caches.open(CACHE_NAME)).put(addressOf(id), new Response(form));
    return true;
  } catch {
    return false;
  }
}

export async function discard({ id }: OwnModel): Promise<void> {
  await globalThis.caches?.open(CACHE_NAME).then(
    (cache) => cache.delete(addressOf(id)),
    () => undefined,
  );
}

async function read(stored: Response): Promise<OwnModel> {
  const form = await stored.formData();
  const { id, traits, names } = JSON.parse(String(form.get("about")));
  // A form does not keep every character of a file's name.
  return { id, traits, files: form.getAll("file").map((file, index) => new File([file], names[index])) };
}

/** Leaves out what cannot be read. */
export async function readKept(): Promise<OwnModel[]> {
  const stored = await globalThis.caches?.open(CACHE_NAME).then(
    (cache) => cache.matchAll(),
    () => [],
  );
  const models = await Promise.allSettled((stored ?? []).map(read));
  return models.flatMap((model) => (model.status === "fulfilled" ? [model.value] : []));
}
