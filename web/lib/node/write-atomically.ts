import { randomUUID } from "node:crypto";
import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";

/**
 * Writes a file, and its folder if need be, so that `path` never holds a part of the content, even after a kill.
 * A path that is not UTF-8 is given as its bytes.
 */
export async function writeAtomically(
  path: string | Uint8Array,
  content: Parameters<typeof writeFile>[1],
): Promise<void> {
  const folder = dirname(Buffer.from(path).toString("latin1"));
  const partial = Buffer.from(join(folder, `.kakudai-${randomUUID()}.partial`), "latin1");
  await mkdir(Buffer.from(folder, "latin1"), { recursive: true });
  try {
    await writeFile(partial, content, { flush: true });
    await rename(partial, Buffer.from(path));
  } finally {
    await rm(partial, { force: true });
  }
}
