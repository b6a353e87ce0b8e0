/** Entries' names. They are handled as their bytes, one a character, because old archives do not say their encoding. */

import type { Entry } from "@zip.js/zip.js";
import type { OutputFormat } from "kakudai";

const PICTURE = /\.(a?png|jpe?g|jfif|webp|avif|gif|bmp|tiff?|tga|jxl|hei[cf])$/i;
const EXTENSIONS: Record<OutputFormat, [own: string, ...others: string[]]> = {
  png: ["png", "apng"],
  jpeg: ["jpg", "jpeg", "jfif"],
  webp: ["webp"],
  avif: ["avif"],
  gif: ["gif"],
  tiff: ["tif", "tiff"],
};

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

/** macOS adds a hidden file of the same ending for each. */
export const isPage = (name: string) => PICTURE.test(name) && !/(^|\/)\._/.test(name);

/** Gives each entry a name of its own, on a file system that ignores case too. */
export class Names {
  readonly #reserved: Set<string>;
  readonly #given = new Set<string>();
  /** The last number that each name was given, so that many equal names do not each count up from 1. */
  readonly #copies = new Map<string, number>();

  constructor(originals: string[]) {
    this.#reserved = new Set(originals.map((name) => name.toLowerCase()));
  }

  /** Its own, unless it has become another format. A clash keeps the old ending in it, and so the pages' order. */
  give(name: string, format?: OutputFormat): string {
    const endings = format && EXTENSIONS[format];
    const isKept = !endings || endings.includes(name.replace(/.*\./s, "").toLowerCase());
    const ending = isKept ? name.replace(/.*?(\.[^./]*|\/)?$/s, "$1") : `.${endings[0]}`;
    const isFree = (wanted: string) =>
      wanted === name ? !this.#given.has(name) : !this.#reserved.has(wanted.toLowerCase());
    let given = isKept ? name : name.replace(PICTURE, ending);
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
