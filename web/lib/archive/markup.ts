/** Edits to an archive's XML and CSS that leave every other byte as it was, whatever the encoding. */

import { type Entry, unpack } from "./entries.ts";
import { bytesOf, textOf } from "./names.ts";

const MAX_TEXT_BYTES = 20e6;

export interface TextFile {
  /** Unless it is UTF-16, its bytes, one a character. */
  text: string;
  /** Makes a part of `text` readable. */
  decode(part: string): string;
  encode(text: string): Blob;
}

function utf16(bytes: Uint8Array, isLittleEndian: boolean): TextFile {
  const encode = (text: string) => {
    const view = new DataView(new ArrayBuffer(2 * text.length));
    for (let unit = 0; unit < text.length; unit++)
      view.setUint16(2 * unit, text.charCodeAt(unit), isLittleEndian);
    return new Blob([view]);
  };
  const decoder = new TextDecoder(isLittleEndian ? "utf-16le" : "utf-16be", { ignoreBOM: true });
  return { text: decoder.decode(bytes), decode: (part) => part, encode };
}

export async function readText(entry: Entry): Promise<TextFile> {
  const bytes = new Uint8Array(await (await unpack(entry, MAX_TEXT_BYTES)).arrayBuffer());
  const mark = textOf(bytes.subarray(0, 2));
  if (mark === "\xff\xfe" || mark === "\xfe\xff") return utf16(bytes, mark === "\xff\xfe");
  return {
    text: textOf(bytes),
    decode: (part) => new TextDecoder().decode(bytesOf(part)),
    encode: (text) => new Blob([bytesOf(text)]),
  };
}

const ATTRIBUTE = /\s([\w:.-]+)\s*=\s*(?:"([^"]*)"|'([^']*)')/g;
/** Comments and CDATA are matched too, so that what they hold is not taken for tags. */
const START_TAG =
  /<!--[\s\S]*?(?:-->|$)|<!\[CDATA\[[\s\S]*?(?:\]\]>|$)|<(?:[\w.-]+:)?([\w.-]+)(?:\s+[\w:.-]+\s*=\s*(?:"[^"<]*"|'[^'<]*'))*\s*\/?>/g;
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };

/** Resolves XML's references to characters. */
export const unescaped = (value: string) =>
  value.replace(/&(?:#(x[\da-f]{1,5}|\d{1,6})|(amp|lt|gt|quot|apos));/gi, (whole, number, name) =>
    number ? String.fromCodePoint(Number(`0${number}`)) : (ENTITIES[name] ?? whole),
  );

/** A start tag. Its attributes' values are as they are written. */
export class Tag {
  /** Without its namespace. */
  readonly name: string;
  text: string;

  constructor(name: string, text: string) {
    this.name = name;
    this.text = text;
  }

  get(attribute: string): string | undefined {
    const found = this.#find(attribute);
    return found && (found[2] ?? found[3]);
  }

  /** `value` holds no quotation marks but those that the old value had. */
  set(attribute: string, value: string | number): void {
    const found = this.#find(attribute);
    const quote = found?.[0].at(-1) ?? '"';
    const start = found?.index ?? this.text.search(/\/?>$/);
    const rest = this.text.slice(start + (found?.[0].length ?? 0));
    this.text = `${this.text.slice(0, start)} ${attribute}=${quote}${value}${quote}${rest}`;
  }

  #find(attribute: string) {
    return [...this.text.matchAll(ATTRIBUTE)].find(([, name]) => name === attribute);
  }
}

export const tagsOf = (text: string) =>
  [...text.matchAll(START_TAG)].flatMap(([whole, name]) => (name ? [new Tag(name, whole)] : []));

export function editTags(text: string, edit: (tag: Tag) => void): string {
  return text.replace(START_TAG, (whole, name) => {
    if (!name) return whole;
    const tag = new Tag(name, whole);
    edit(tag);
    return tag.text;
  });
}
