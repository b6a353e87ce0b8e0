/** Keeps users' own models in the browser. */

import type { ModelTraits } from "kakudai";
import pLimit from "p-limit";

/** Its number is the version of what it stores: under each model's id, a form with its files and its traits as JSON. */
const CACHE_NAME = "kakudai-own-models-v1";

export interface OwnModel {
  id: `own-${string}`;
  /** A checkpoint, an .onnx, or a .param and its .bin. */
  files: File[];
  traits: ModelTraits;
}

const otherTabs = new BroadcastChannel(CACHE_NAME);

/** `react` takes the id of the model that another tab has stored or discarded. */
export function onChangedElsewhere(react: (id: OwnModel["id"]) => void): void {
  otherTabs.onmessage = ({ data }) => react(data);
}

/** So that a removal and its undoing cannot overtake each other. */
const oneAtATime = pLimit(1);

/** Tells whether storage allowed it. */
function changeCache(id: string, change: (cache: Cache) => Promise<unknown>): Promise<boolean> {
  return oneAtATime(async () => {
    await change(await caches.open(CACHE_NAME));
    otherTabs.postMessage(id);
    return true;
  }).catch(() => false);
}

const addressOf = (id: string) => `${location.origin}/own-models/${id}`;

/** Tells whether it is kept: storage may be blocked or full. */
export function keep({ id, files, traits }: OwnModel): Promise<boolean> {
  const form = new FormData();
  form.set("about", JSON.stringify({ id, traits, names: files.map(({ name }) => name) }));
  for (const file of files) form.append("file", file);
  return changeCache(id, (cache) => cache.put(addressOf(id), new Response(form)));
}

export const discard = ({ id }: OwnModel) => changeCache(id, (cache) => cache.delete(addressOf(id)));

async function read(stored: Response): Promise<OwnModel> {
  const form = await stored.formData();
  const { id, traits, names } = JSON.parse(String(form.get("about")));
  // A form does not keep every character of a file's name.
  return { id, traits, files: form.getAll("file").map((file, index) => new File([file], names[index])) };
}

/** All of them, or the one with this id. It leaves out what cannot be read. */
export async function readKept(id?: string): Promise<OwnModel[]> {
  const stored = await globalThis.caches?.open(CACHE_NAME).then(
    (cache) => cache.matchAll(id && addressOf(id)),
    () => [],
  );
  const models = await Promise.allSettled((stored ?? []).map(read));
  return models.flatMap((model) => (model.status === "fulfilled" ? [model.value] : []));
}
