// Indexed pictures as Pillow writes and reads them. libvips hides their indices.
import { join } from "node:path";
import { run } from "../../wasm/toolchain/system.mjs";
import { pillowPrefix } from "./pillow-prefix.ts";

const python = join(await pillowPrefix(), "bin/python");

const ask = (request: object) =>
  JSON.parse(
    run(python, [join(import.meta.dirname, "pillow_palette.py")], {
      stdio: "pipe",
      input: JSON.stringify(request),
      maxBuffer: 2 ** 29,
    }),
  );

export const saveIndexed = (
  kind: string,
  size: number[],
  frames: number[][],
  palette: number[],
  options = {},
) => Buffer.from(ask({ kind, size, frames, palette, options }), "base64");

/** Of the first frame. */
export async function readIndexed(
  blob: Blob,
): Promise<{ format: string; mode: string; indices: number[]; palette: number[]; frames: number }> {
  return ask({ file: Buffer.from(await blob.arrayBuffer()).toString("base64") });
}
