/** Entries' names. They are handled as their bytes, one a character, because old archives do not say their encoding. */

import type { Entry } from "@zip.js/zip.js";
import { formatOfName, formats, type OutputFormat } from "kakudai";

type Named = Pick<Entry, "rawFilename" | "extraFieldUnicodePath">;

export const bytesOf = (text: string) => Uint8Array.from(text, (character) => character.charCodeAt(0));
export const textOf = (bytes: Uint8Array) => Array.from(bytes, (byte) => String.fromCharCode(byte)).join("");

/** Some archivers write a name in the system's encoding, with "?" for what that lacks, and the true one in an extra field. */
export const unicodeNameOf = ({ extraFieldUnicodePath: field }: Named) =>
  field?.valid && field.filename ? new TextEncoder().encode(field.filename) : undefined;

/** With nothing that would lead out of the folder in which the archive is unpacked. */
export const safe = (name: string) =>
  name.replace(/^([a-z]:|[/\\])+/i, "").replace(/(^|[/\\])\.\.(?=[/\\]|$)/g, "$1_");

export const safeNameOf = (entry: Named) => safe(textOf(unicodeNameOf(entry) ?? entry.rawFilename));

/** For messages. What is not UTF-8 is most likely Shift-JIS. */
export function readableNameOf(entry: Named): string {
  const bytes = unicodeNameOf(entry) ?? entry.rawFilename;
  const text = new TextDecoder().decode(bytes);
  return text.includes("\u{fffd}") ? new TextDecoder("shift_jis").decode(bytes) : text;
}

/** For each picture a.png, macOS adds a hidden ._a.png, which is no picture. */
export function isPage(name: string): boolean {
  const format = formatOfName(name);
  return format !== undefined && formats[format].kind === "picture" && !/(^|\/)\._/.test(name);
}

/** Gives each entry a name of its own, on a file system that ignores case too. */
export class Names {
  readonly #reserved: Set<string>;
  readonly #given = new Set<string>();
  /** The last number that each name was given, so that many equal names do not each count up from 1. */
  readonly #copies = new Map<string, number>();

  constructor(originals: string[]) {
    this.#reserved = new Set(originals.map((name) => name.toLowerCase()));
  }

  /**
   * An entry keeps its name, unless it has become another format. Where a.bmp cannot become a.png because that is taken,
   * it becomes a.bmp.png, which sorts in the same place among the pages.
   */
  give(name: string, format?: OutputFormat): string {
    const isKept = !format || formatOfName(name) === format;
    const ending = isKept ? name.replace(/.*?(\.[^./]*|\/)?$/s, "$1") : `.${formats[format].endings[0]}`;
    const isFree = (wanted: string) =>
      wanted === name ? !this.#given.has(name) : !this.#reserved.has(wanted.toLowerCase());
    let given = isKept ? name : name.replace(/\.\w+$/, ending);
    const key = (name + ending).toLowerCase();
    while (!isFree(given)) {
      const copy = (this.#copies.get(key) ?? 0) + 1;
      this.#copies.set(key, copy);
      given = `${name.replace(/\/$/, "")}${copy > 1 ? `-${copy}` : ""}${ending}`;
    }
    this.#reserved.add(given.toLowerCase());
    this.#given.add(given);
    return given;
  }
}
