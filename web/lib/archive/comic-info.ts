/** ComicInfo.xml, in which a comic book may list each page's size in bytes and in pixels. */

import type { Descriptions, MadePage } from "./descriptions.ts";
import { type Entry, holdsPage } from "./entries.ts";
import { editTags, readText, type TextFile } from "./markup.ts";
import { readableNameOf } from "./names.ts";

const COMIC_INFO = /(?<=^|\/)ComicInfo\.xml$/i;

/** It numbers the pages in the order of their names. Programs differ on that order, so a size in bytes overrules a number. */
function withTrueSizes({ text, encode }: TextFile, pages: Entry[], made: Map<Entry, MadePage>) {
  const byBytes = new Map(pages.map((page) => [page.uncompressedSize, page]));
  const updated = editTags(text, (tag) => {
    if (tag.name !== "Page") return;
    const [numbered, bytes] = [pages[Number(tag.get("Image"))], Number(tag.get("ImageSize"))];
    const entry = numbered?.uncompressedSize === bytes ? numbered : (byBytes.get(bytes) ?? numbered);
    const page = entry && made.get(entry);
    if (!page) return;
    const sizes = { ImageSize: page.bytes, ImageWidth: page.width, ImageHeight: page.height };
    for (const [attribute, size] of Object.entries(sizes))
      if (tag.get(attribute) !== undefined) tag.set(attribute, size);
  });
  return updated === text ? undefined : encode(updated);
}

export function readComicInfo(entries: Entry[]): Descriptions {
  const { compare } = new Intl.Collator("en", { numeric: true });
  const named = entries.map((entry) => ({ entry, name: readableNameOf(entry) }));
  const pages = named.filter(({ entry }) => holdsPage(entry)).sort((a, b) => compare(a.name, b.name));
  const updates: Descriptions["updates"] = new Map();
  for (const { entry, name } of named.filter(({ name }) => COMIC_INFO.test(name))) {
    const folder = name.replace(COMIC_INFO, "");
    updates.set(entry, async (made) => {
      const own = pages.filter(({ name }) => name.startsWith(folder)).map(({ entry }) => entry);
      return withTrueSizes(await readText(entry), own, made);
    });
  }
  return { updates };
}
