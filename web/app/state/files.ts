/** A file that the user gives is only a pointer to their disk, where it may be moved or changed at any time. */

import { formatOfName, formats } from "kakudai";

/** Large enough to be quick, and small enough to hold twice. */
const COMPARED_BYTES = 1 << 22;

/** A film is too large to copy twice, so storage takes it straight from the disk. */
const MOST_COPIED_VIDEO_BYTES = 1e8;

/** Browsers move a large blob to disk while it is made. A file that cannot be read stays, to be reported by name. */
export async function copyOf(file: File): Promise<File> {
  const format = formatOfName(file.name);
  if (format && formats[format].kind === "video" && file.size > MOST_COPIED_VIDEO_BYTES) return file;
  return new Response(file.stream()).blob().then(
    // Firefox ends the stream of a file that is gone without an error.
    (copy) => (copy.size === file.size ? new File([copy], file.name, file) : file),
    () => file,
  );
}

/** A file that cannot be read equals none. */
export async function haveSameContent(one: Blob, other: Blob): Promise<boolean> {
  if (one.size !== other.size) return false;
  for (let start = 0; start < one.size; start += COMPARED_BYTES) {
    const read = async (blob: Blob) =>
      new Uint8Array(await blob.slice(start, start + COMPARED_BYTES).arrayBuffer());
    const [a, b] = await Promise.all([read(one), read(other)]).catch(() => []);
    if (!a?.every((byte, index) => byte === b![index])) return false;
  }
  return true;
}
