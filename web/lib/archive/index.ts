/** `kakudai/archive`: comic books and other ZIP archives. docs/api.md describes it. */

import {
  BlobReader,
  BlobWriter,
  type Entry,
  type FileEntry,
  ZipReader,
  ZipWriter,
} from "@zip.js/zip.js/lib/zip-core-custom.js";
import { KakudaiError, type Notice, type UpscaleOptions, type UpscaleResult, type Upscaler } from "kakudai";
import { signatureOf } from "./kind.ts";
import { bytesOf, isPage, Names, readableNameOf, safeNameOf } from "./names.ts";

export { type ArchiveKind, archiveKindOf } from "./kind.ts";

const MAX_UNPACKED_BYTES = 4e9;
const MAX_ENTRIES = 20_000;
const IN_THIS_THREAD = { useWebWorkers: false };

export interface ArchiveResult {
  /** Those that were upscaled, in the archive's order. */
  pages: (Omit<UpscaleResult, "blob"> & { name: string })[];
  /** Pages that were kept as they were. */
  failures: { name: string; code: string; message: string }[];
  /** Of all pages, each once. */
  notices: Notice[];
}

export interface ArchivePage {
  name: string;
  /** Unpacked. */
  bytes: number;
  read(): Promise<File>;
}

const nameOf = (archive: Blob) => (archive instanceof File ? `${archive.name}: ` : "");
const damaged = (name: string, cause: unknown) =>
  new KakudaiError(
    "bad-picture",
    `${name}The archive is damaged (${(cause as Error).message}). Copy or save it again.`,
  );

async function entriesOf(archive: Blob): Promise<Entry[]> {
  const kind = await signatureOf(archive);
  if (kind && kind !== "zip") {
    const label = kind === "7z" ? kind : kind.toUpperCase();
    throw new KakudaiError(
      "unsupported-format",
      `${nameOf(archive)}This is a ${label} archive, and only ZIP is read. Unpack it, or save it as a CBZ or ZIP.`,
    );
  }
  const reader = new ZipReader(new BlobReader(archive), {
    ...IN_THIS_THREAD,
    filenameValidation: "tolerant",
  });
  const entries: Entry[] = [];
  let bytes = 0;
  try {
    for await (const entry of reader.getEntriesGenerator()) {
      bytes += entry.uncompressedSize;
      if (entries.push(entry) > MAX_ENTRIES) break;
    }
  } catch (error) {
    throw damaged(nameOf(archive), error);
  }
  if (bytes > MAX_UNPACKED_BYTES || entries.length > MAX_ENTRIES) {
    const limits = `${MAX_UNPACKED_BYTES / 1e9} GB when unpacked, and ${MAX_ENTRIES} files`;
    throw new KakudaiError(
      "too-large",
      `${nameOf(archive)}The archive is too large. The limits are ${limits}. Split it.`,
    );
  }
  if (entries.some(({ encrypted }) => encrypted)) {
    throw new KakudaiError(
      "unsupported-format",
      `${nameOf(archive)}The archive has a password. Save it without one first.`,
    );
  }
  if (!entries.some(holdsPage))
    throw new KakudaiError("unsupported-format", `${nameOf(archive)}The archive holds no pictures.`);
  return entries;
}

const holdsPage = (entry: Entry): entry is FileEntry => !entry.directory && isPage(safeNameOf(entry));

function pageOf(entry: FileEntry): ArchivePage {
  const name = readableNameOf(entry);
  const read = () =>
    entry.getData(new BlobWriter(), { checkCrc32: true }).then(
      (content) => new File([content], name),
      (error) => Promise.reject(damaged(`${name}: `, error)),
    );
  return { name, bytes: entry.uncompressedSize, read };
}

/** The pictures in an archive, in its order. It reads only the table of contents, and refuses what `upscaleArchive` would. */
export async function listPages(archive: Blob): Promise<ArchivePage[]> {
  return (await entriesOf(archive)).filter(holdsPage).map(pageOf);
}

/** Whether a failure is that page's own, and would not repeat itself on every other. */
function isOfPage(error: unknown, { width, height, region }: UpscaleOptions): error is KakudaiError {
  const codes = [
    "bad-picture",
    "unsupported-format",
    "too-large",
    "out-of-memory",
    (width || height || region) && "bad-option",
  ];
  return error instanceof KakudaiError && codes.includes(error.code);
}

/** Attributes are left behind, so that no entry is a link. */
function optionsOf(entry: Entry) {
  return {
    rawLastModDate: Number(entry.rawLastModDate),
    extendedTimestamp: false,
    useUnicodeFileNames: entry.bitFlag?.languageEncodingFlag,
  };
}

/** Without unpacking it, so that even a damaged entry stays as it was. */
async function copy(entry: Entry, name: string, writer: ZipWriter<unknown>): Promise<void> {
  if (entry.directory)
    return void (await writer.add(name, undefined, { ...optionsOf(entry), directory: true }));
  const { uncompressedSize, crc32, compressionMethod } = entry;
  const packed = await entry.getData(new BlobWriter(), { passThrough: true });
  await writer.add(name, new BlobReader(packed), {
    ...optionsOf(entry),
    passThrough: true,
    uncompressedSize,
    crc32,
    compressionMethod,
  });
}

/** Writes an archive with the same entries to `destination`, one page at a time, and closes or aborts that. */
export async function upscaleArchive(
  upscaler: Upscaler,
  archive: Blob,
  destination: WritableStream<Uint8Array>,
  { format = "same", onProgress, onTile, ...options }: UpscaleOptions = {},
): Promise<ArchiveResult> {
  const result: ArchiveResult = { pages: [], failures: [], notices: [] };
  try {
    const entries = await entriesOf(archive);
    const count = entries.filter(holdsPage).length;
    const names = new Names(entries.map(safeNameOf));
    const writer = new ZipWriter(destination, { ...IN_THIS_THREAD, level: 0, encodeText: bytesOf });

    async function upscale({ name, read }: ArchivePage): Promise<UpscaleResult | undefined> {
      const done = result.pages.length + result.failures.length;
      try {
        const { blob, ...page } = await upscaler.upscale(await read(), {
          ...options,
          format,
          onTile: done === 0 ? onTile : undefined,
          onProgress: ({ stage, fraction }) =>
            stage === "infer" && onProgress?.({ stage, fraction: (done + fraction) / count }),
        });
        result.pages.push({ ...page, name });
        result.notices.push(
          ...page.notices.filter(({ code }) => !result.notices.some((known) => known.code === code)),
        );
        return { blob, ...page };
      } catch (error) {
        if (!isOfPage(error, options)) throw error;
        result.failures.push({ name, code: error.code, message: error.message });
        return undefined;
      }
    }

    for (const entry of entries) {
      options.signal?.throwIfAborted();
      const page = holdsPage(entry) ? await upscale(pageOf(entry)) : undefined;
      const name = names.give(safeNameOf(entry), page?.format);
      if (page) await writer.add(name, new BlobReader(page.blob), optionsOf(entry));
      else await copy(entry, name, writer);
    }
    await writer.close();
    return result;
  } catch (error) {
    await destination.abort(error).catch(() => undefined);
    throw error;
  }
}
