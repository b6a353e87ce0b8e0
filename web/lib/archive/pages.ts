/** Upscaling one page of an archive. */

import {
  type ErrorReason,
  type FormatName,
  formats,
  isLargeEnough,
  KakudaiError,
  type PictureInfo,
  type Size,
  type UpscaleOptions,
  type UpscaleResult,
  type Upscaler,
} from "kakudai";
import { type Entry, failure, unpack } from "./entries.ts";
import { readableNameOf } from "./names.ts";

type Format = UpscaleOptions["format"];
type Palette = UpscaleOptions["palette"];

export interface PageFailure {
  name: string;
  code: string;
  reason?: ErrorReason;
  message: string;
}

/** Which of an archive's pages. `index` is its place in what `listPages` gives. */
export interface PagePlace {
  name: string;
  index: number;
  count: number;
  /** It is named as a cover, or is the first by name. */
  isCover: boolean;
}

export type PageOutcome = { result: UpscaleResult } | { failure: PageFailure };

export interface ArchiveOptions extends Omit<UpscaleOptions, "format" | "palette"> {
  /** A function chooses one for each page. */
  format?: Format | ((page: PictureInfo) => Format);
  palette?: Palette | ((page: PagePlace) => Palette);
  /** Is told of each page when it is made, reused or has failed. The next page waits for its promise. */
  onPage?: (page: PagePlace & PageOutcome) => unknown;
  /** May give a page's result from an earlier run with the same options, which is then not made again. */
  reuse?: (page: PagePlace) => UpscaleResult | undefined | Promise<UpscaleResult | undefined>;
}

/** What an EPUB's markup needs to stay the same in a page. */
export interface Constraints {
  keepsFormat: boolean;
  keepsSize: boolean;
}

/** Whether a failure is that page's own, and would not repeat itself on every other. */
function isOfPage(error: unknown, { width, height, region }: ArchiveOptions): error is KakudaiError {
  const codes = [
    "bad-picture",
    "unsupported-format",
    "too-large",
    "out-of-memory",
    (width || height || region) && "bad-option",
  ];
  return error instanceof KakudaiError && codes.includes(error.code);
}

/** Throws any failure that is not the entry's own. */
export function failureOf(entry: Entry, error: unknown, options: ArchiveOptions = {}): PageFailure {
  if (!isOfPage(error, options)) throw error;
  const { code, reason, message } = error;
  return { name: readableNameOf(entry), code, ...(reason && { reason }), message };
}

export async function upscalePage(
  upscaler: Upscaler,
  entry: Entry,
  place: PagePlace,
  { keepsFormat, keepsSize }: Constraints,
  { format, palette, onPage, reuse, onProgress, onTile, ...options }: ArchiveOptions,
): Promise<{ result: UpscaleResult; original: Size } | { failure: PageFailure }> {
  const { name, index, count } = place;
  const earlier = await reuse?.(place);

  async function make() {
    const refusal = (message: string) => failure("unsupported-format", name, message, "fixed-by-book");
    if (keepsSize) throw refusal("The book's layout depends on this picture's size in pixels.");
    const file = await unpack(entry);
    const info = await upscaler.inspect(file);
    const colours = typeof palette === "function" ? palette(place) : palette;
    const usual = colours === "grey16" && !isLargeEnough(info, options) ? "png" : "same";
    const chosen = (typeof format === "function" ? format(info) : format) ?? usual;
    const result =
      earlier ??
      (await upscaler.upscale(file, {
        ...options,
        palette: colours,
        format: keepsFormat ? "same" : chosen,
        onTile: index === 0 ? onTile : undefined,
        onProgress: ({ stage, fraction }) =>
          stage === "infer" && onProgress?.({ stage, fraction: (index + fraction) / count }),
      }));
    if (keepsFormat && result.format !== info.format)
      throw refusal(
        `The book needs this picture as ${formats[info.format as FormatName].label}, which cannot be written.`,
      );
    return { result, original: info };
  }

  const outcome = await make().catch((error) => ({ failure: failureOf(entry, error, options) }));
  await onPage?.({ ...place, ...("result" in outcome ? { result: outcome.result } : outcome) });
  return outcome;
}
