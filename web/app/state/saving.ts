/** The ways out, besides a plain link: one ZIP, a folder, and the clipboard. */

import { effect, signal } from "@preact/signals";
import { downloadZip } from "client-zip";
import pLimit from "p-limit";
import { getUpscaler } from "./device.ts";
import { haveSameContent } from "./files.ts";
import { folded, numbered } from "./names.ts";
import { currentOffers, type Offer } from "./offers.ts";
import { items, markSaved } from "./queue.ts";
import type { Result } from "./records.ts";

const { showDirectoryPicker } = window as {
  showDirectoryPicker?(options: object): Promise<FileSystemDirectoryHandle>;
};

export const canPickFolder = showDirectoryPicker !== undefined;
/** Where each result is written as soon as it is made. */
export const folder = signal<FileSystemDirectoryHandle>();
export const folderFailed = signal(false);
export const isZipping = signal(false);

// The folder was chosen for this list, and not for whatever is added after it is cleared.
effect(() => {
  if (items.value.length === 0) folder.value = undefined;
});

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

/** Never over a file that is there, which may be the original, and never beside a copy of itself. */
async function write(top: FileSystemDirectoryHandle, { path, result }: Offer): Promise<void> {
  const folders = path.split("/");
  const name = folders.pop()!;
  let parent = top;
  for (const each of folders) parent = await parent.getDirectoryHandle(each, { create: true });
  // Other pictures' results may be still to come, with any ending.
  const stemOf = (other: string) => folded(other).replace(/\.\w+$/, "");
  const others = [...currentOffers.value, ...items.value.map(({ picture }) => picture)];
  const reserved = new Set(others.map((other) => stemOf(other.path)));
  for (let copy = 1; ; copy++) {
    if (copy > 1 && reserved.has(stemOf(numbered(path, copy)))) continue;
    const found = await parent.getFileHandle(numbered(name, copy)).then(
      (handle) => handle.getFile(),
      (error) => (error.name === "TypeMismatchError" ? "folder" : undefined),
    );
    if (!found) {
      const file = await parent.getFileHandle(numbered(name, copy), { create: true });
      await result.file.stream().pipeTo(await file.createWritable());
      break;
    }
    if (found !== "folder" && (await haveSameContent(found, result.file))) break;
  }
  markSaved([result]);
}

/** Two writes at once could pick the same free name. */
const oneAtATime = pLimit(1);

/** Does nothing without a folder. After a failure there is none, and the results stay on the page. */
export function saveToFolder(offer: Offer): Promise<void> {
  return oneAtATime(async () => {
    if (!folder.value || !items.value.some(({ picture }) => picture.id === offer.result.pictureId)) return;
    await write(folder.value, offer).catch(() => {
      folder.value = undefined;
      folderFailed.value = true;
    });
  });
}

/** Results of earlier settings stay out, as they would take the names of those to come. */
export async function pickFolder(): Promise<void> {
  // It rejects where the user changes their mind.
  const picked = await showDirectoryPicker!({ mode: "readwrite", id: "results" }).catch(() => undefined);
  if (!picked) return;
  folder.value = picked;
  folderFailed.value = false;
  await Promise.all(currentOffers.value.map(saveToFolder));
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
