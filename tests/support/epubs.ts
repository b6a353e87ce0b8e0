import { extname } from "node:path";
import { METHODS, pythonZip } from "./archives.ts";

const MEDIA_TYPES: Record<string, string> = {
  ".xhtml": "application/xhtml+xml",
  ".css": "text/css",
  ".png": "image/png",
  ".jpg": "image/jpeg",
  ".bmp": "image/bmp",
};

export const xhtml = (head: string, body: string) =>
  `<html xmlns="http://www.w3.org/1999/xhtml"><head><title>題</title>${head}</head><body>${body}</body></html>`;

/** The files lie in the folder `book`. As careless programs do, it puts `mimetype` last and compresses it. */
export function epubOf(files: Record<string, string | Uint8Array>): Buffer {
  const items = Object.keys(files).map(
    (name, index) =>
      `<item id="i${index}" href="${encodeURI(name)}" media-type="${MEDIA_TYPES[extname(name)]}"/>`,
  );
  const entries = {
    "META-INF/container.xml":
      '<container><rootfiles><rootfile full-path="book/a.opf"/></rootfiles></container>',
    "book/a.opf": `<package><manifest>${items.join("")}</manifest></package>`,
    ...Object.fromEntries(Object.entries(files).map(([name, content]) => [`book/${name}`, content])),
    mimetype: "application/epub+zip",
  };
  return pythonZip(
    Object.entries(entries).map(([name, content]) => ({ name, content, method: METHODS.deflate })),
  );
}
