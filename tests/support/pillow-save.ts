// Writes the formats that sharp's libvips lacks.
import { join } from "node:path";
import { run } from "../../wasm/toolchain/system.mjs";
import { type Pixels, toSharp } from "./pictures.ts";
import { pillowPrefix } from "./pillow-prefix.ts";

type Request = [pictures: Pixels[], kind: "HEIF" | "JXL" | "AVIF", options?: object];

const asBase64 = async (pixels: Pixels) => (await toSharp(pixels).png().toBuffer()).toString("base64");

/** Several files at once, as Python is slow to start. */
export async function saveWithPillow<Name extends string>(requests: Record<Name, Request>) {
  const list = Object.values<Request>(requests).map(async ([pictures, kind, options = {}]) => ({
    pictures: await Promise.all(pictures.map(asBase64)),
    kind,
    options,
  }));
  const printed = run(
    join(await pillowPrefix(), "bin/python"),
    [join(import.meta.dirname, "pillow_save.py")],
    {
      stdio: "pipe",
      input: JSON.stringify(await Promise.all(list)),
      maxBuffer: 2 ** 29,
    },
  );
  const files: string[] = JSON.parse(printed);
  const named = Object.keys(requests).map((name, index) => [name, Buffer.from(files[index]!, "base64")]);
  return Object.fromEntries(named) as Record<Name, Buffer>;
}
