/** The ways out, besides a plain link: one ZIP, a folder, and the clipboard. */

import { signal } from "@preact/signals";
import { downloadZip } from "client-zip";
import { getUpscaler } from "./device.ts";
import { numbered } from "./names.ts";
import type { Offer } from "./offers.ts";
import { markSaved } from "./queue.ts";
import type { Result } from "./records.ts";

const { showDirectoryPicker } = window as {
  showDirectoryPicker?(options: object): Promise<FileSystemDirectoryHandle>;
};

export const canPickFolder = showDirectoryPicker !== undefined;
/** Where each result is written as soon as it is made. */
export const folder = signal<FileSystemDirectoryHandle>();
export const folderFailed = signal(false);
export const isZipping = signal(false);

let zipUrl = "";

export async function saveZip(offers: Offer[]): Promise<void> {
  isZipping.value = true;
  try {
    const zip = await downloadZip(
      offers.map(({ path, result }) => ({ name: path, input: result.file })),
    ).blob();
    URL.revokeObjectURL(zipUrl);
    zipUrl = URL.createObjectURL(zip);
    Object.assign(document.createElement("a"), { href: zipUrl, download: "kakudai.zip" }).click();
    markSaved(offers.map(({ result }) => result));
  } finally {
    isZipping.value = false;
  }
}

/** Never over a file that is there, which may be the original. */
async function write(top: FileSystemDirectoryHandle, { path, result }: Offer): Promise<void> {
  const folders = path.split("/");
  const name = folders.pop()!;
  let parent = top;
  for (const each of folders) parent = await parent.getDirectoryHandle(each, { create: true });
  const isTaken = (wanted: string) =>
    parent.getFileHandle(wanted).then(
      () => true,
      (error) => error.name === "TypeMismatchError",
    );
  let copy = 1;
  while (await isTaken(numbered(name, copy))) copy++;
  const file = await parent.getFileHandle(numbered(name, copy), { create: true });
  await result.file.stream().pipeTo(await file.createWritable());
  markSaved([result]);
}

let writing = Promise.resolve();

/** Does nothing without a folder. After a failure there is none, and the results stay on the page. */
export function saveToFolder(offer: Offer): Promise<void> {
  writing = writing.then(async () => {
    if (!folder.value) return;
    await write(folder.value, offer).catch(() => {
      folder.value = undefined;
      folderFailed.value = true;
    });
  });
  return writing;
}

export async function pickFolder(offers: () => Offer[]): Promise<void> {
  // It rejects where the user changes their mind.
  const picked = await showDirectoryPicker!({ mode: "readwrite", id: "results" }).catch(() => undefined);
  if (!picked) return;
  folder.value = picked;
  folderFailed.value = false;
  await Promise.all(offers().map(saveToFolder));
}

async function asPng(blob: Blob): Promise<Blob> {
  if (blob.type === "image/png") return blob;
  const upscaler = await getUpscaler();
  return (await upscaler.upscale(blob, { model: "nearest", scale: 1, frames: "first" })).blob;
}

/** Clipboards take PNG alone. Safari wants the write to start within the click, so it is handed a promise. */
export async function copyToClipboard({ file }: Result): Promise<void> {
  await navigator.clipboard.write([new ClipboardItem({ "image/png": asPng(file) })]);
}
