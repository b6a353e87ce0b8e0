// Writes ZIP files by hand and reads them with Python's zipfile, so they share no code with the product.
import { execFileSync } from "node:child_process";
import { crc32, deflateRawSync } from "node:zlib";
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
