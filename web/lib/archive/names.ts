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

export const bytesOf = (name: string) => Uint8Array.from(name, (character) => character.charCodeAt(0));

/** With nothing that would lead out of the folder in which the archive is unpacked. */
export function safeNameOf({ rawFilename }: Entry): string {
  return Array.from(rawFilename, (byte) => String.fromCharCode(byte))
    .join("")
    .replace(/^([a-z]:|[/\\])+/i, "")
    .replace(/(^|[/\\])\.\.(?=[/\\]|$)/g, "$1_");
}

/** For messages. What is not UTF-8 is most likely Shift-JIS. */
export function readableNameOf({ rawFilename }: Entry): string {
  const text = new TextDecoder().decode(rawFilename);
  return text.includes("\u{fffd}") ? new TextDecoder("shift_jis").decode(rawFilename) : text;
}

/** macOS adds a hidden file of the same ending for each. */
export const isPage = (name: string) => PICTURE.test(name) && !/(^|\/)\._/.test(name);

/** Gives each entry a name of its own, on a file system that ignores case too. */
export class Names {
  readonly #reserved: Set<string>;
  readonly #given = new Set<string>();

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
    for (let copy = 1; !isFree(given); copy++)
      given = `${name.replace(/\/$/, "")}${copy > 1 ? `-${copy}` : ""}${ending}`;
    this.#reserved.add(given.toLowerCase());
    this.#given.add(given);
    return given;
  }
}
