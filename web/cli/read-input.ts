/** Reads an input, from a file or a pipe, into a File for the library. */

import { createReadStream, openAsBlob } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { addAbortSignal, type Readable } from "node:stream";
import { KakudaiError, type Notice } from "kakudai";
import { statusOf } from "./inputs.ts";
import { onDisk, STANDARD_STREAM } from "./paths.ts";
import { holdsSeveral } from "./piped.ts";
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

export const SEVERAL_IN_PIPE: Notice = {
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
  return { picture: new File([content], name), notices: holdsSeveral(content) ? [SEVERAL_IN_PIPE] : [] };
}

/** Gives a File that reads from the disk on demand, so that the archive is never in memory whole. */
export async function openArchive(path: string): Promise<File> {
  const name = printable(path);
  checkSize(name, (await stat(onDisk(path))).size, MAX_ARCHIVE_BYTES);
  return new File([await openAsBlob(onDisk(path))], name);
}
