/** The ways in: picker, drop, paste and the sample. */

import { signal } from "@preact/signals";
import { isVideoSelected } from "./choices.ts";
import { addOwnModels, isModelFile } from "./own-model.ts";
import { add, type Brought } from "./queue.ts";

export const SAMPLE_URL = "sample.png";
export const isDragging = signal(false);
/** How many drops or samples are still being gathered. */
export const gathering = signal(0);
/** What the latest attempt did not add. A number counts hidden files. */
export const leftOut = signal<"nothing" | "unreadable" | number>();

/** How many files of the latest attempt were in the list already. */
export const alreadyListed = signal(0);

async function gather(work: () => Promise<void>): Promise<void> {
  gathering.value++;
  await work().catch(() => {
    leftOut.value = "unreadable";
  });
  gathering.value--;
}

/** Folders hold files that their owner never sees, such as .DS_Store. */
const isVisible = ({ file, path }: Brought) => path === file.name || !/\/\.|\/Thumbs\.db$/.test(path);

function bring(brought: Brought[]): void {
  const hidden = brought.filter((each) => !isVisible(each)).length;
  leftOut.value = brought.length === 0 ? "nothing" : hidden || undefined;
  const byPath = new Intl.Collator(undefined, { numeric: true });
  const inFolders = brought.some(({ file, path }) => path !== file.name);
  const ordered = inFolders ? brought.toSorted((a, b) => byPath.compare(a.path, b.path)) : brought;
  // In a folder, a .bin may be anything.
  const isModel = ({ file, path }: Brought) => path === file.name && isModelFile(file);
  if (brought.some(isModel))
    void addOwnModels(
      brought.filter(isModel).map(({ file }) => file),
      isVideoSelected.value,
    );
  alreadyListed.value = 0;
  void gather(async () => {
    alreadyListed.value = await add(ordered.filter((each) => isVisible(each) && !isModel(each)));
  });
}

export function addFiles(files: File[]): void {
  bring(files.map((file) => ({ file, path: file.webkitRelativePath || file.name })));
}

export function addSample(): void {
  if (gathering.value > 0) return;
  void gather(async () => {
    const response = await fetch(SAMPLE_URL);
    if (!response.ok) throw new Error(response.statusText);
    addFiles([new File([await response.blob()], "sample.png")]);
  });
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
    bring(brought);
  }
}

export function acceptDropsAndPastes(): void {
  const hasFiles = (transfer: DataTransfer | null) => transfer?.types.includes("Files") ?? false;

  const isForField = ({ target }: Event, transfer: DataTransfer | null) =>
    target instanceof HTMLInputElement && !hasFiles(transfer);
  const take = (event: Event, transfer: DataTransfer | null) => {
    if (!transfer || isForField(event, transfer)) return;
    // A dropped link would otherwise take the page's place.
    event.preventDefault();
    void gather(() => addTransferred(transfer));
  };

  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    isDragging.value = hasFiles(event.dataTransfer);
  });
  document.addEventListener("dragleave", (event) => {
    if (!event.relatedTarget) isDragging.value = false;
  });
  document.addEventListener("drop", (event) => {
    isDragging.value = false;
    take(event, event.dataTransfer);
  });
  document.addEventListener("paste", (event) => take(event, event.clipboardData));
}
