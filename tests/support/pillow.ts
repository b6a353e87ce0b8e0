// A second opinion, for the formats that sharp's libvips lacks.
import { join } from "node:path";
import { run } from "../../wasm/toolchain/system.mjs";
import { folderWith } from "./folders.ts";
import type { Pixels } from "./pictures.ts";
import { pillowPrefix } from "./pillow-prefix.ts";

const prefix = await pillowPrefix();

export interface PillowReading {
  still: Pixels;
  frames: (Pixels & { milliseconds: number })[];
  loop: number | null;
}

/** As upright 8-bit RGBA, or null where Pillow refuses the file. */
export function readWithPillow(file: string | Uint8Array): PillowReading | null {
  const path = typeof file === "string" ? file : join(folderWith({ file }), "file");
  const printed = run(join(prefix, "bin/python"), [join(import.meta.dirname, "pillow_frames.py"), path], {
    stdio: "pipe",
    maxBuffer: 2 ** 29,
  });
  return JSON.parse(printed, (_, value) =>
    value?.data ? { ...value, channels: 4, data: new Uint8Array(Buffer.from(value.data, "base64")) } : value,
  );
}
