/**
 * File names that are not UTF-8, such as Shift-JIS from an old archive. In a path's text, each byte of such a name
 * above 127 is the lone surrogate U+DC00 plus that byte.
 */

import { isUtf8 } from "node:buffer";
import { existsSync, readFileSync } from "node:fs";

/** In place of a path: standard input or output. */
export const STANDARD_STREAM = "-";

const ESCAPE = 0xdc00;
const ARGUMENTS = "/proc/self/cmdline";

const split = (bytes: Buffer, separator: string) =>
  bytes
    .toString("latin1")
    .split(separator)
    .map((part) => Buffer.from(part, "latin1"));

export function pathOf(bytes: Buffer): string {
  const nameOf = (name: Buffer) =>
    isUtf8(name)
      ? `${name}`
      : String.fromCharCode(...Array.from(name, (byte) => (byte < 128 ? byte : ESCAPE + byte)));
  return split(bytes, "/").map(nameOf).join("/");
}

export const isEscaped = (path: string) => /\p{Cs}/u.test(path);

/** What the file system is to be given. */
export function onDisk(path: string): Buffer {
  return Buffer.concat(
    [...path].map((letter) =>
      isEscaped(letter) ? Buffer.of(letter.charCodeAt(0) - ESCAPE) : Buffer.from(letter),
    ),
  );
}

/** Node replaces such bytes in the command's arguments. Only Linux allows them, and it keeps the originals. */
export function commandArguments(): string[] {
  const words = process.argv.slice(2);
  if (!words.join().includes("\u{fffd}") || !existsSync(ARGUMENTS)) return words;
  return split(readFileSync(ARGUMENTS), "\0")
    .slice(-words.length - 1, -1)
    .map(pathOf);
}
