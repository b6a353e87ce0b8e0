/** What a file's name says about it, and the names of a folder of results. */

import { extname } from "node:path";
import type { PictureInfo, UpscaleOptions } from "kakudai";
import type { Input } from "./inputs.ts";
import { isEscaped } from "./paths.ts";

export type Format = NonNullable<UpscaleOptions["format"]>;

const PICTURE_EXTENSION = /\.(a?png|jpe?g|jfif|webp|avif|gif|bmp|tiff?|tga|psd|qoi|jxl|hei[cf]|p[bgnp]m)$/i;
/** Not read, and not sure to be known by their content. */
const OTHER_PICTURE_EXTENSION = /\.(dds|pcx|ico|cur|svgz?|exr|hdr|jp2|xcf|dng|cr[23]|nef|arw|raf|orf|rw2)$/i;

export const looksLikePicture = (path: string) =>
  PICTURE_EXTENSION.test(path) || OTHER_PICTURE_EXTENSION.test(path);
export const extensionOf = (path: string) => extname(path).slice(1).toLowerCase();

/** Some file systems tell neither case nor Unicode forms apart. */
const fold = (path: string) => (isEscaped(path) ? path : path.normalize().toLowerCase());

/** For a result in a folder, whose name must be known before the work. `sequence` is what there is to keep. */
export function formatFor(
  input: Input,
  format: Format | undefined,
  sequence: PictureInfo | undefined,
): Format {
  const extension = extensionOf(input.path);
  if (input.archive) return format ?? "same";
  if (format && format !== "same") return format;
  // Only TIFF holds pages.
  if (sequence?.paged) return /^tiff?$/.test(extension) ? "same" : "tiff";
  if (!format) return "png";
  if (sequence?.format === "avif") return "webp";
  if (/^hei[cf]$/.test(extension)) return "jpeg";
  return /^(bmp|tga|jxl)$/.test(extension) ? "png" : format;
}

/** a.png stays a.png, and an a.jpg beside it becomes a-jpg.png. */
export function nameOutputs(formats: Map<Input, Format>): Map<Input, string> {
  const keepsName = (input: Input) => formats.get(input) === "same" || input.archive !== undefined;
  const extensionFor = (input: Input) => formats.get(input)!.replace("jpeg", "jpg");
  const rank = (input: Input) =>
    keepsName(input)
      ? 3
      : Number(PICTURE_EXTENSION.test(input.path)) + Number(extensionOf(input.path) === extensionFor(input));
  const ranked = [...formats.keys()].sort((a, b) => rank(b) - rank(a));
  const names = new Map<Input, string>();
  const taken = new Set<string>();
  const offer = (input: Input, suffix: string) => {
    const name = keepsName(input)
      ? input.relativePath.replace(/(\.[^./]*)?$/, (ending) => suffix + ending)
      : `${input.relativePath.replace(PICTURE_EXTENSION, "")}${suffix}.${extensionFor(input)}`;
    if (names.has(input) || taken.has(fold(name))) return;
    names.set(input, name);
    taken.add(fold(name));
  };
  for (const input of ranked) offer(input, "");
  for (const input of ranked) {
    if (PICTURE_EXTENSION.test(input.path) && !keepsName(input)) offer(input, `-${extensionOf(input.path)}`);
    for (let count = 2; !names.has(input); count++) offer(input, `-${count}`);
  }
  return names;
}
