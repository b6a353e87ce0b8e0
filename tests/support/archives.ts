// Writes ZIP files by hand or with Python's zipfile, and reads them with that and 7-Zip, so they share no code with the product.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { crc32, deflateRawSync } from "node:zlib";
import type { Upscaler } from "kakudai";
import { type ArchiveOptions, upscaleArchive } from "kakudai/archive";
import { folderWith } from "./folders.ts";
import { sevenZip } from "./outside-programs.ts";
import { concat, littleEndian } from "./picture-files.ts";

/** Names are bytes, one a character, and are not marked as UTF-8. `claimed` stands for every entry's unpacked size. */
export function zipOf(entries: [name: string, content: Uint8Array | string][], claimed?: number): Buffer {
  const [locals, centrals]: [Buffer[], Buffer[]] = [[], []];
  for (const [name, given] of entries) {
    const content = concat(given);
    const packed = deflateRawSync(content);
    const fields = concat(
      littleEndian(2, 20, 0, 8, 0, 0x5021),
      littleEndian(4, crc32(content), packed.length, claimed ?? content.length),
      littleEndian(2, name.length, 0),
    );
    centrals.push(
      concat(
        "PK\x01\x02\x14\0",
        fields,
        littleEndian(2, 0, 0, 0),
        littleEndian(4, 0, Buffer.concat(locals).length),
        name,
      ),
    );
    locals.push(concat("PK\x03\x04", fields, name, packed));
  }
  const [body, table] = [Buffer.concat(locals), Buffer.concat(centrals)];
  return concat(
    body,
    table,
    "PK\x05\x06",
    littleEndian(2, 0, 0, entries.length, entries.length),
    littleEndian(4, table.length, body.length),
    "\0\0",
  );
}

const READER = `import io, json, sys, zipfile
archive = zipfile.ZipFile(io.BytesIO(sys.stdin.buffer.read()))
name = lambda entry: entry.orig_filename.encode("utf8" if entry.flag_bits & 0x800 else "cp437").decode("latin1")
print(json.dumps([[name(entry), archive.read(entry).hex()] for entry in archive.infolist()]))`;

/** In order, with names as bytes. */
export function entriesOf(zip: Uint8Array): [name: string, content: Buffer][] {
  const listed: [string, string][] = JSON.parse(
    `${execFileSync("python3", ["-c", READER], { input: zip, maxBuffer: 2 ** 28 })}`,
  );
  return listed.map(([name, hex]) => [name, Buffer.from(hex, "hex")]);
}

export const METHODS = { stored: 0, deflate: 8, bzip2: 12, lzma: 14 };

export interface PythonEntry {
  name: string;
  content: Uint8Array | string;
  method?: number;
  comment?: string;
  extraField?: Uint8Array;
}

const WRITER = `import io, json, sys, zipfile
entries, comment = json.load(sys.stdin)
file = io.BytesIO()
with zipfile.ZipFile(file, "w") as archive:
    archive.comment = comment.encode()
    for name, content, method, comment, extra in entries:
        entry = zipfile.ZipInfo(name)
        entry.comment, entry.extra = comment.encode(), bytes.fromhex(extra)
        archive.writestr(entry, bytes.fromhex(content), method)
sys.stdout.buffer.write(file.getvalue())`;

/** Names, comments and text are written as UTF-8. */
export function pythonZip(entries: PythonEntry[], comment = ""): Buffer {
  const hex = (content: Uint8Array | string = "") => Buffer.from(content).toString("hex");
  const rows = entries.map((entry) => [
    entry.name,
    hex(entry.content),
    entry.method ?? METHODS.stored,
    entry.comment ?? "",
    hex(entry.extraField),
  ]);
  return execFileSync("python3", ["-W", "ignore", "-c", WRITER], { input: JSON.stringify([rows, comment]) });
}

/** The fields that 7-Zip lists for an archive and each of its entries. It throws unless every entry passes 7-Zip's test. */
export function sevenZipListing(zip: Uint8Array) {
  const path = join(folderWith({ "a.zip": zip }), "a.zip");
  sevenZip.run(["t", path]);
  const [archive, ...entries] = `${sevenZip.run(["l", "-slt", "-sccUTF-8", path])}`
    .split("\n\n")
    .filter((block) => block.includes("Path = "))
    .map((block) => Object.fromEntries([...block.matchAll(/^(.+?) = (.*)$/gm)].map((row) => row.slice(1))));
  return { archive, entries } as { archive: Record<string, string>; entries: Record<string, string>[] };
}

export async function upscaleZip(upscaler: Upscaler, zip: Uint8Array, options: ArchiveOptions = {}) {
  const { readable, writable } = new TransformStream();
  const file = new File([new Uint8Array(zip)], "a.cbz");
  const [result, bytes] = await Promise.all([
    upscaleArchive(upscaler, file, writable, { model: "nearest", ...options }),
    new Response(readable).arrayBuffer(),
  ]);
  return { ...result, zip: Buffer.from(bytes) };
}
