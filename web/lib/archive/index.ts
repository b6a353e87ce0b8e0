/** `kakudai/archive`: comic books, EPUBs and other ZIP archives. docs/api.md describes it. */

import { formats, KakudaiError, type UpscaleResult, type Upscaler } from "kakudai";
import { readComicInfo } from "./comic-info.ts";
import type { Descriptions, MadePage } from "./descriptions.ts";
import { damaged, type Entry, failure, holdsPage, locate, nameOf, readContents, unpack } from "./entries.ts";
import { readEpub } from "./epub.ts";
import { isEpub } from "./kind.ts";
import { Names, readableNameOf, safeNameOf } from "./names.ts";
import { type ArchiveNotice, gatherNotices } from "./notices.ts";
import { type ArchiveOptions, failureOf, type PageFailure, upscalePage } from "./pages.ts";
import { ArchiveWriter } from "./writing.ts";

export { type ArchiveKind, archiveKindOf } from "./kind.ts";
export type { ArchiveNotice } from "./notices.ts";
export type { ArchiveOptions, PageFailure, PageOutcome, PagePlace } from "./pages.ts";

/** An EPUB's first entry, by which readers know it. */
const MIMETYPE = { name: "mimetype", content: formats.epub.mediaType };

const COVER_NAME = /(?<![a-z])(front|back)?cover(?![a-z])[^/]*$/i;

export interface ArchiveResult {
  /** Those that were upscaled, in the archive's order. */
  pages: (Omit<UpscaleResult, "blob"> & { name: string })[];
  /** Pages that were kept as they were, and other entries that were found damaged or could not be updated. */
  failures: PageFailure[];
  /** The pages' notices, each listed once. */
  notices: ArchiveNotice[];
}

export interface ArchivePage {
  name: string;
  /** Its size when unpacked. */
  bytes: number;
  read(): Promise<File>;
}

/** The pictures in an archive, in its order. It reads only the table of contents, and refuses what `upscaleArchive` would. */
export async function listPages(archive: Blob): Promise<ArchivePage[]> {
  const { entries } = await readContents(archive);
  return entries.filter(holdsPage).map((entry) => ({
    name: readableNameOf(entry),
    bytes: entry.uncompressedSize,
    read: () => unpack(entry),
  }));
}

async function openEpub(archive: Blob, entries: Entry[], options: ArchiveOptions): Promise<Descriptions> {
  const { fit = "inside", width, height, region } = options;
  if (region || (fit !== "inside" && width && height)) {
    const message = "An EPUB's pictures must keep their shapes. Ask for a size without cropping or padding.";
    throw failure("bad-option", nameOf(archive), message);
  }
  return readEpub(entries).catch((error) =>
    Promise.reject(
      error instanceof KakudaiError
        ? failure(error.code, nameOf(archive), error.message, error.reason)
        : error,
    ),
  );
}

async function write(
  upscaler: Upscaler,
  archive: Blob,
  writer: ArchiveWriter,
  options: ArchiveOptions,
): Promise<ArchiveResult> {
  const { entries, comment } = await readContents(archive);
  const originalNames = entries.map(safeNameOf);
  const names = new Names(originalNames);
  const isEbook = isEpub(originalNames);
  const { updates, fixed } = isEbook ? await openEpub(archive, entries, options) : readComicInfo(entries);
  const pageNames = entries.filter(holdsPage).map(readableNameOf);
  const [firstName] = pageNames.sort(new Intl.Collator("en", { numeric: true }).compare);
  const made = new Map<Entry, MadePage>();
  const { pages, failures }: Omit<ArchiveResult, "notices"> = { pages: [], failures: [] };
  let index = 0;

  async function upscale(entry: Entry): Promise<UpscaleResult | undefined> {
    const name = readableNameOf(entry);
    const place = {
      name,
      index: index++,
      count: pageNames.length,
      isCover: name === firstName || COVER_NAME.test(name),
    };
    const constraints = { keepsFormat: isEbook, keepsSize: fixed?.has(entry) ?? false };
    const outcome = await upscalePage(upscaler, entry, place, constraints, options);
    if ("failure" in outcome) return void failures.push(outcome.failure);
    const { blob, ...page } = outcome.result;
    pages.push({ ...page, name: place.name });
    made.set(entry, { width: page.width, height: page.height, bytes: blob.size, original: outcome.original });
    return outcome.result;
  }

  async function writeEntry(entry: Entry, place: number): Promise<void> {
    options.signal?.throwIfAborted();
    const failuresBefore = failures.length;
    const fail = (error: unknown) => void failures.push(failureOf(entry, error));
    const page = holdsPage(entry) ? await upscale(entry) : undefined;
    const content = page?.blob ?? (await updates.get(entry)?.(made).catch(fail));
    const name = names.give(originalNames[place]!, isEbook ? undefined : page?.format);
    if (content) return writer.store(entry, place, name, content);
    const { packed, isIntact } = await locate(archive, entry);
    if (!isIntact && failures.length === failuresBefore)
      fail(damaged(readableNameOf(entry), "this file is not where the table of contents says"));
    await writer.copy(entry, place, name, packed);
  }

  const isMimetype = (place: number) => isEbook && originalNames[place] === MIMETYPE.name;
  if (isEbook) {
    const pattern = entries.find((_, place) => isMimetype(place)) ?? entries[0]!;
    await writer.store(pattern, -1, MIMETYPE.name, new Blob([MIMETYPE.content]));
  }
  const placed = [...entries.entries()].filter(([place]) => !isMimetype(place));
  for (const [place, entry] of placed) if (!updates.has(entry)) await writeEntry(entry, place);
  for (const [place, entry] of placed) if (updates.has(entry)) await writeEntry(entry, place);
  await writer.close(comment);
  return { pages, failures, notices: gatherNotices(pages) };
}

/** Writes an archive with the same entries to `destination`, one page at a time, and closes or aborts that. */
export async function upscaleArchive(
  upscaler: Upscaler,
  archive: Blob,
  destination: WritableStream<Uint8Array>,
  options: ArchiveOptions = {},
): Promise<ArchiveResult> {
  const writer = new ArchiveWriter(destination, options.signal);
  try {
    return await write(upscaler, archive, writer, options);
  } catch (error) {
    await writer.abort(error);
    throw error;
  }
}
