/** Reading a ZIP: its table of contents, and an entry's content, unpacked or still compressed. */

import { BlobReader, BlobWriter, type FileEntry, ZipReader } from "@zip.js/zip.js/lib/zip-core-native.js";
import { type ErrorCode, type ErrorReason, formats, KakudaiError } from "kakudai";
import { signatureOf } from "./kind.ts";
import { isPage, readableNameOf, safeNameOf, textOf } from "./names.ts";

const MAX_UNPACKED_BYTES = 4e9;
const MAX_ENTRIES = 20_000;
/** The library's limit for a picture's file. */
const MAX_ENTRY_BYTES = 1e9;

const LOCAL_HEADER = { signature: "PK\x03\x04", bytes: 30 };
const DIRECTORY_RECORD = { signature: "PK\x01\x02", bytes: 46 };

/** Stored, Deflate and Deflate64. */
const METHODS_READ = [0, 8, 9];
const METHOD_NAMES: Record<number, string> = {
  1: "Shrink",
  6: "Implode",
  12: "BZip2",
  14: "LZMA",
  93: "Zstandard",
  95: "XZ",
  96: "WinZip's JPEG method",
  98: "PPMd",
};

/** zip.js gives a folder the same fields as a file. */
export type Entry = Omit<FileEntry, "directory"> & { directory: boolean };

export interface Contents {
  entries: Entry[];
  comment: Uint8Array;
}

export const failure = (code: ErrorCode, name: string | undefined, message: string, reason?: ErrorReason) =>
  new KakudaiError(code, name ? `${name}: ${message}` : message, { reason });

export const nameOf = (archive: Blob) => (archive instanceof File ? archive.name : undefined);

export const damaged = (name: string | undefined, cause: string) =>
  failure("bad-picture", name, `The archive is damaged (${cause}). Copy or save it again.`);

/** An entry with content is a file, whatever its attributes say. */
export const isFolder = ({ directory, uncompressedSize }: Entry) => directory && uncompressedSize === 0;

export const holdsPage = (entry: Entry) => !isFolder(entry) && isPage(safeNameOf(entry));

const bytesAt = async (archive: Blob, start: number, length: number) =>
  new Uint8Array(await archive.slice(start, start + length).arrayBuffer());

/** Whether there are entries that the table of contents leaves out, and that would be lost unnoticed. */
async function hasUnlistedEntries(archive: Blob, reader: ZipReader<Blob>, entries: Entry[]) {
  const has = async (signature: string, start: number) =>
    textOf(await bytesAt(archive, start, signature.length)) === signature;
  const endOfTable = entries.reduce(
    (end, { rawFilename, rawExtraField, rawComment }) =>
      end + DIRECTORY_RECORD.bytes + rawFilename.length + rawExtraField.length + rawComment.length,
    reader.directoryOffset!,
  );
  return (
    // The count of entries is too low.
    (await has(DIRECTORY_RECORD.signature, endOfTable)) ||
    // An archive was cut short, and the table that was found belongs to another that is stored in it.
    (!entries.some(({ offset }) => offset === 0) && (await has(LOCAL_HEADER.signature, 0))) ||
    textOf(reader.appendedData!).includes(LOCAL_HEADER.signature)
  );
}

/** Refuses an archive that cannot be upscaled. */
export async function readContents(archive: Blob): Promise<Contents> {
  const name = nameOf(archive);
  const refusal = (reason: ErrorReason, message: string) =>
    failure("unsupported-format", name, message, reason);
  const kind = await signatureOf(archive).catch((error) => Promise.reject(damaged(name, error.message)));
  if (kind && kind !== "zip") {
    const { label } = formats[kind];
    throw refusal(
      "archive-not-read",
      `This is a ${label} archive, and only ZIP is read. Unpack it, or save it as a CBZ or ZIP.`,
    );
  }
  const reader = new ZipReader(new BlobReader(archive), {
    useWebWorkers: false,
    filenameValidation: "tolerant",
    extractAppendedData: true,
    // An entry's two headers may differ. Its checksum tells whether its content is right.
    checkLocalDirectory: false,
    checkCrc32: true,
  });
  const entries: Entry[] = [];
  let bytes = 0;
  try {
    for await (const entry of reader.getEntriesGenerator()) {
      bytes += Math.max(entry.uncompressedSize, Math.min(entry.compressedSize, archive.size));
      if (entries.push(entry as Entry) > MAX_ENTRIES) break;
    }
  } catch (error) {
    throw damaged(name, (error as Error).message);
  }
  if (bytes > MAX_UNPACKED_BYTES || entries.length > MAX_ENTRIES) {
    const limits = `${MAX_UNPACKED_BYTES / 1e9} GB when unpacked, and ${MAX_ENTRIES} files`;
    throw failure("too-large", name, `The archive is too large. The limits are ${limits}. Split it.`);
  }
  if (await hasUnlistedEntries(archive, reader, entries))
    throw damaged(name, "it has files that its table of contents leaves out");
  if (entries.some(({ encrypted }) => encrypted))
    throw refusal("password", "The archive has a password. Save it without one first.");
  if (!entries.some(holdsPage)) throw refusal("no-pictures", "The archive holds no pictures.");
  return { entries, comment: reader.comment };
}

/** The declared size is all that needs a check, because zip.js unpacks no more than that. */
export async function unpack(entry: Entry, maxBytes = MAX_ENTRY_BYTES): Promise<File> {
  const { uncompressedSize, compressionMethod } = entry;
  const name = readableNameOf(entry);
  if (uncompressedSize > maxBytes)
    throw failure("too-large", name, `The file has ${uncompressedSize} bytes, and the limit is ${maxBytes}.`);
  if (!METHODS_READ.includes(compressionMethod)) {
    const method = METHOD_NAMES[compressionMethod] ?? `method ${compressionMethod}`;
    const message = `It is compressed with ${method}, which is not read. Save the archive with Deflate.`;
    throw failure("unsupported-format", name, message, "compression-not-read");
  }
  const content = await entry
    .getData(new BlobWriter())
    .catch((error) => Promise.reject(damaged(name, error.message)));
  return new File([content], name);
}

/**
 * The part of the archive that holds an entry's packed bytes. Nothing is read but the header before them. Where that is
 * damaged, the table of contents tells where they most likely are.
 */
export async function locate(archive: Blob, entry: Entry): Promise<{ packed: Blob; isIntact: boolean }> {
  const { offset, rawFilename, rawExtraField, compressedSize } = entry;
  const header = await bytesAt(archive, offset, LOCAL_HEADER.bytes);
  const lengthAt = (place: number) => (header[place] ?? 0) + 256 * (header[place + 1] ?? 0);
  const hasSignature = textOf(header).startsWith(LOCAL_HEADER.signature);
  const nameAndExtraField =
    hasSignature || lengthAt(26) === rawFilename.length
      ? lengthAt(26) + lengthAt(28)
      : rawFilename.length + rawExtraField.length;
  const start = offset + LOCAL_HEADER.bytes + nameAndExtraField;
  const packed = archive.slice(start, start + compressedSize);
  return { packed, isIntact: hasSignature && packed.size === compressedSize };
}
