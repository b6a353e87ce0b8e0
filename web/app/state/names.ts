import { formatOfName, formats } from "kakudai";
import { isArchive, type Picture, type Result } from "./records.ts";

/** File systems allow 255. The rest is for what a browser adds while it saves, or to tell copies apart. */
const MAX_NAME_BYTES = 230;

export const baseName = (path: string) => path.slice(path.lastIndexOf("/") + 1);

/** Control and direction characters can disguise a name. A backslash is a folder separator to some ZIP readers. */
export const harmless = (path: string) => path.replace(/[\p{Cc}\p{Bidi_Control}\\]/gu, "_");

/** Joins the two. Where the name would be too long, the stem is cut between two characters. */
function shortened(stem: string, ending = ""): string {
  const encoder = new TextEncoder();
  const { read } = encoder.encodeInto(stem, new Uint8Array(MAX_NAME_BYTES - encoder.encode(ending).length));
  return stem.slice(0, read) + ending;
}

/** The same path with `-2`, `-3` and so on before its extension. */
export const numbered = (path: string, copy: number) =>
  copy > 1 ? path.replace(/(\.\w+)?$/, `-${copy}$1`) : path;

function isNamedLikeArchive(name: string): boolean {
  const format = formatOfName(name);
  return format !== undefined && formats[format].kind === "archive";
}

/** `own` is the original's ending, with its dot. */
function endingOf(result: Result, own: string, keepsName: boolean): string {
  const archive = result.file.type === formats.epub.mediaType ? "epub" : "zip";
  const format = isArchive(result) ? archive : result.facts.format;
  const isKept = isArchive(result) ? isNamedLikeArchive(own) : keepsName && formatOfName(own) === format;
  return isKept ? own : `.${formats[format].endings[0]}`;
}

function resultPath(picture: Picture, result: Result, keepsName: boolean): string {
  const folders = harmless(picture.path).split("/");
  const name = folders.pop()!;
  const stem = formatOfName(name) ? name.slice(0, name.lastIndexOf(".")) : name;
  const own = name.slice(stem.length);
  const ending = (keepsName ? "" : "-upscaled") + endingOf(result, own, keepsName);
  return [...folders.map((folder) => shortened(folder)), shortened(stem, ending)].join("/");
}

/** A path as a file system that ignores case sees it. */
export const folded = (path: string) => path.normalize().toLowerCase();

/**
 * Paths that differ from each other, for the results of these pictures. Where names are kept, a picture's own name goes
 * to no other, even while it has no result yet.
 */
export function nameResults(pictures: Picture[], results: (Result | undefined)[], keepsNames: boolean) {
  const owners = new Map(
    keepsNames ? pictures.map((each) => [folded(each.path), each] as const).reverse() : [],
  );
  return pictures.map((picture, index) => {
    const result = results[index];
    if (!result) return undefined;
    const path = resultPath(picture, result, keepsNames);
    let copy = 1;
    while ((owners.get(folded(numbered(path, copy))) ?? picture) !== picture) copy++;
    owners.set(folded(numbered(path, copy)), picture);
    return numbered(path, copy);
  });
}
