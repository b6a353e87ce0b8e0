/** What a file's name says about it, and the names of a folder of results. */

import { extname } from "node:path";
import {
  type Format,
  type FormatName,
  formatOfName,
  formats,
  type OutputFormat,
  type PictureInfo,
  resultFormat,
  type UpscaleOptions,
} from "kakudai";
import { type Container, isContainer } from "../lib/video/pipeline/options.ts";
import type { Input } from "./inputs.ts";
import { isEscaped } from "./paths.ts";

/** Pictures that are not read. In a folder they are failures, and their content alone does not always tell them. */
const UNREAD_PICTURE =
  /\.(psd|qoi|p[bgnp]m|dds|pcx|ico|cur|svgz?|exr|hdr|jp2|xcf|dng|cr[23]|nef|arw|raf|orf|rw2)$/i;

export function isNamedLike(kind: Format["kind"], path: string): boolean {
  const format = formatOfName(path);
  return format !== undefined && formats[format].kind === kind;
}

export const looksLikePicture = (path: string) => isNamedLike("picture", path) || UNREAD_PICTURE.test(path);
export const extensionOf = (path: string) => extname(path).slice(1).toLowerCase();

/** Some file systems tell neither case nor Unicode forms apart. */
const fold = (path: string) => (isEscaped(path) ? path : path.normalize().toLowerCase());

/** The command has always written .tiff, which scripts and `--skip-existing` look for. */
const endingOf = (format: OutputFormat) => (format === "tiff" ? format : formats[format].endings[0]);

/**
 * The ending of a picture's result in a folder, or nothing where it keeps its whole name. It does so with `-f same`, and
 * as a document whose pages are kept, unless the result's format is neither the file's nor the one in its name.
 */
export function newEndingOf(
  path: string,
  picture: Partial<PictureInfo>,
  options: Pick<UpscaleOptions, "format" | "frames">,
): string | undefined {
  const written = resultFormat(picture, options);
  const hasItsEnding = formatOfName(path) === written;
  const keepsName =
    options.format === "same"
      ? hasItsEnding || (picture.format ?? written) === written
      : hasItsEnding && !options.format && picture.paged;
  return keepsName ? undefined : endingOf(written);
}

/** The container of a video's result where no name decides: its own if that is written, and else MKV, which holds anything. */
export const containerFor = (video: FormatName): Container => (isContainer(video) ? video : "mkv");

/** Nothing where the video's own ending suits its result. */
export const newVideoEndingOf = (path: string, video: FormatName) =>
  isContainer(formatOfName(path)) && isContainer(video) ? undefined : containerFor(video);

/**
 * Gives each input a name of its own, with the ending that `endings` has for it. The input with the best claim to a
 * name gets it: a.png stays a.png, and an a.jpg beside it becomes a-jpg.png.
 */
export function nameOutputs(endings: Map<Input, string | undefined>): Map<Input, string> {
  const keepsName = (input: Input) => endings.get(input) === undefined;
  const replacesEnding = (input: Input) =>
    input.video ? extname(input.path) !== "" : isNamedLike("picture", input.path);
  const rank = (input: Input) =>
    keepsName(input)
      ? 3
      : Number(replacesEnding(input)) + Number(extensionOf(input.path) === endings.get(input));
  const ranked = [...endings.keys()].sort((a, b) => rank(b) - rank(a));
  const names = new Map<Input, string>();
  const taken = new Set<string>();
  const offer = (input: Input, suffix: string) => {
    const stem = replacesEnding(input) ? input.relativePath.replace(/\.\w+$/, "") : input.relativePath;
    const name = keepsName(input)
      ? input.relativePath.replace(/(\.[^./]*)?$/, (ending) => suffix + ending)
      : `${stem}${suffix}.${endings.get(input)}`;
    if (names.has(input) || taken.has(fold(name))) return;
    names.set(input, name);
    taken.add(fold(name));
  };
  for (const input of ranked) offer(input, "");
  for (const input of ranked) {
    if (replacesEnding(input) && !keepsName(input)) offer(input, `-${extensionOf(input.path)}`);
    for (let count = 2; !names.has(input); count++) offer(input, `-${count}`);
  }
  return names;
}
