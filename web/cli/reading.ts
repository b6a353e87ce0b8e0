/** From an input's path to what the library takes. */

import { createReadStream, openAsBlob } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { addAbortSignal, type Readable } from "node:stream";
import { KakudaiError, type Notice } from "kakudai";
import { statusOf } from "./inputs.ts";
import { onDisk } from "./paths.ts";
import { STANDARD_STREAM } from "./plan.ts";
import { printable } from "./terminal.ts";

/** The library's limit. Reading a larger file only to have it refused would take several times its size. */
const MAX_PICTURE_BYTES = 1e9;
/** Node's blobs of files end at 4 GiB. */
const MAX_ARCHIVE_BYTES = 4e9;

function checkSize(name: string, bytes: number, limit: number): void {
  if (bytes > limit)
    throw new KakudaiError("too-large", `${name}: The file is over the limit of ${limit} bytes.`);
}

async function readStream(name: string, stream: Readable): Promise<Buffer<ArrayBuffer>> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of stream) {
    bytes += chunk.length;
    checkSize(name, bytes, MAX_PICTURE_BYTES);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** A pipe has no way to say where one file ends, so this looks for one's end at another's start. */
function holdsSeveral(content: Buffer): boolean {
  const starts = ["\x89PNG\r\n", "\xff\xd8\xff", "GIF89a", "GIF87a", "RIFF", "II*\0", "MM\0*"];
  const has = (text: string, from = 0) => content.includes(text, from, "latin1");
  const textAt = (start: number, length: number) => content.toString("latin1", start, start + length);
  // A phone's JPEG may be followed by its own depth or gain map.
  const end = { "\x89P": "IEND\xaeB`\x82", "\xff\xd8": !has("MPF\0") && "\xff\xd9", GI: "\0;" }[textAt(0, 2)];
  if (end !== undefined) return end !== false && starts.some((start) => has(end + start));
  const declared =
    content.length > 8 && { RI: content.readUInt32LE(4) + 8, BM: content.readUInt32LE(2) }[textAt(0, 2)];
  if (declared) return [...starts, "BM"].some((start) => textAt(declared, start.length) === start);
  return content.length > 12 && has(textAt(0, textAt(4, 4) === "ftyp" ? 12 : 8), 12);
}

const SEVERAL: Notice = {
  code: "first-frame",
  message:
    "Several pictures came through the pipe, and only the first is used. Give each a command of its own, or use a folder.",
};

export async function readPicture(
  path: string,
  signal: AbortSignal,
): Promise<{ picture: File; notices: Notice[] }> {
  const name = path === STANDARD_STREAM ? "standard input" : printable(path);
  const status = path === STANDARD_STREAM ? undefined : statusOf(path);
  if (path !== STANDARD_STREAM && (status?.isFile() ?? true)) {
    checkSize(name, Number(status?.size), MAX_PICTURE_BYTES);
    return { picture: new File([await readFile(onDisk(path), { signal })], name), notices: [] };
  }
  const content = await readStream(
    name,
    addAbortSignal(signal, status ? createReadStream(onDisk(path)) : process.stdin),
  );
  return { picture: new File([content], name), notices: holdsSeveral(content) ? [SEVERAL] : [] };
}

/** It stays on the disk. */
export async function openArchive(path: string): Promise<File> {
  const name = printable(path);
  checkSize(name, (await stat(onDisk(path))).size, MAX_ARCHIVE_BYTES);
  return new File([await openAsBlob(onDisk(path))], name);
}
