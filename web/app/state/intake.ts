/** The ways in: picker, drop, paste and the sample. */

import { signal } from "@preact/signals";
import { addOwnModels, isModelFile } from "./own-model.ts";
import { add, type Brought } from "./queue.ts";

export const SAMPLE_URL = "sample.png";
export const isDragging = signal(false);

/** Folders hold files that their owner never sees, such as .DS_Store. */
const isVisible = ({ file, path }: Brought) => path === file.name || !/\/\.|\/Thumbs\.db$/.test(path);

function bring(brought: Brought[]): Promise<void> {
  const byPath = new Intl.Collator(undefined, { numeric: true });
  const inFolders = brought.some(({ file, path }) => path !== file.name);
  const ordered = inFolders ? brought.toSorted((a, b) => byPath.compare(a.path, b.path)) : brought;
  // In a folder, a .bin may be anything.
  const isModel = ({ file, path }: Brought) => path === file.name && isModelFile(file);
  if (brought.some(isModel)) void addOwnModels(brought.filter(isModel).map(({ file }) => file));
  return add(ordered.filter((each) => isVisible(each) && !isModel(each)));
}

export function addFiles(files: File[]): Promise<void> {
  return bring(files.map((file) => ({ file, path: file.webkitRelativePath || file.name })));
}

export async function addSample(): Promise<void> {
  const response = await fetch(SAMPLE_URL);
  await addFiles([new File([await response.blob()], "sample.png")]);
}

async function* walk(entry: FileSystemEntry): AsyncGenerator<Brought> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve) =>
      // An unreadable file joins the queue empty, so that it is reported by name.
      (entry as FileSystemFileEntry).file(resolve, () => resolve(new File([], entry.name))),
    );
    yield { file, path: entry.fullPath.slice(1) };
    return;
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  for (;;) {
    // Each call gives only some of a folder's entries.
    const entries = await new Promise<FileSystemEntry[]>((resolve, reject) =>
      reader.readEntries(resolve, reject),
    );
    if (entries.length === 0) return;
    for (const child of entries) yield* walk(child);
  }
}

async function addTransferred(transfer: DataTransfer): Promise<void> {
  const entries = [...transfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (!entries.some((entry) => entry.isDirectory)) return addFiles([...transfer.files]);
  const brought: Brought[] = [];
  try {
    for (const entry of entries) for await (const each of walk(entry)) brought.push(each);
  } finally {
    await bring(brought);
  }
}

export function acceptDropsAndPastes(): void {
  const hasFiles = (transfer: DataTransfer | null): transfer is DataTransfer =>
    transfer?.types.includes("Files") ?? false;

  document.addEventListener("dragover", (event) => {
    if (!hasFiles(event.dataTransfer)) return;
    event.preventDefault();
    isDragging.value = true;
  });
  document.addEventListener("dragleave", (event) => {
    if (!event.relatedTarget) isDragging.value = false;
  });
  document.addEventListener("drop", (event) => {
    isDragging.value = false;
    if (!hasFiles(event.dataTransfer)) return;
    event.preventDefault();
    addTransferred(event.dataTransfer);
  });
  document.addEventListener("paste", (event) => {
    if (!hasFiles(event.clipboardData)) return;
    event.preventDefault();
    addTransferred(event.clipboardData);
  });
}
