/** Writes the result's ZIP. Each entry takes its name, date and comment from an entry of the original. */

import { BlobReader, ZipWriter, type ZipWriterAddDataOptions } from "@zip.js/zip.js/lib/zip-core-native.js";
import { type Entry, isFolder } from "./entries.ts";
import { bytesOf, safe, textOf, unicodeNameOf } from "./names.ts";

/** The two bits of an entry's flags that belong to its compression method. LZMA and Implode cannot be unpacked without them. */
const METHOD_FLAGS = 0b110;
const FLAGS_IN_LOCAL_HEADER = 6;
const FLAGS_IN_RECORD = 8;

/** An entry's name and comment. They keep their bytes and Unicode fields, but a changed Unicode name is written as UTF-8. */
function labelsOf(entry: Entry, name: string): ZipWriterAddDataOptions {
  const { rawFilename, rawComment, extraFieldUnicodePath, extraFieldUnicodeComment } = entry;
  const encoded = (filename: Uint8Array, comment: Uint8Array) => (_: string, type: string) =>
    type === "filename" ? filename : comment;
  const unicodeName = unicodeNameOf(entry);
  if (unicodeName && (name !== textOf(unicodeName) || safe(textOf(rawFilename)) !== textOf(rawFilename))) {
    const comment = new TextEncoder().encode(entry.comment);
    return { encodeText: encoded(bytesOf(name), comment), useUnicodeFileNames: true };
  }
  const fields = [extraFieldUnicodePath, extraFieldUnicodeComment];
  return {
    encodeText: encoded(unicodeName ? rawFilename : bytesOf(name), rawComment),
    useUnicodeFileNames: entry.bitFlag?.languageEncodingFlag,
    extraField: new Map(fields.flatMap((field) => (field?.valid ? [[field.type, field.data]] : []))),
  };
}

/** The records of a ZIP's table of contents. Each has 46 bytes, which give the lengths of its name, extra field and comment. */
function recordsOf(table: Uint8Array): Uint8Array[] {
  const view = new DataView(table.buffer, table.byteOffset);
  const records: Uint8Array[] = [];
  for (let start = 0; start < table.length; start += records.at(-1)!.length) {
    const length = [28, 30, 32].reduce((sum, place) => sum + view.getUint16(start + place, true), 46);
    records.push(table.slice(start, start + length));
  }
  return records;
}

/**
 * Entries may be written in any order, and are listed by their `place`. zip.js has an option neither for that nor for a
 * method's flags, so its headers are amended on their way out: each is the first chunk that its call writes.
 */
export class ArchiveWriter {
  readonly #destination: WritableStreamDefaultWriter<Uint8Array>;
  readonly #zip: ZipWriter<unknown>;
  readonly #written: { place: number; flags: number }[] = [];
  #amendNextChunk: ((chunk: Uint8Array) => void) | undefined;

  constructor(destination: WritableStream<Uint8Array>, signal?: AbortSignal) {
    this.#destination = destination.getWriter();
    const amending = new WritableStream<Uint8Array>({
      write: (chunk) => {
        this.#amendNextChunk?.(chunk);
        this.#amendNextChunk = undefined;
        return this.#destination.write(chunk);
      },
      close: () => this.#destination.close(),
    });
    // EPUB forbids an extra field in its first entry, and Java cannot read a stored entry whose sizes follow it.
    const plain = { extendedTimestamp: false, dataDescriptor: false };
    this.#zip = new ZipWriter(amending, { ...plain, useWebWorkers: false, level: 0, signal });
  }

  /** With new content, which is not compressed. */
  store(entry: Entry, place: number, name: string, content: Blob): Promise<void> {
    return this.#add(entry, { place, flags: 0 }, name, content);
  }

  /** Without unpacking it, so that any method will do and even a damaged entry stays as it was. */
  copy(entry: Entry, place: number, name: string, packed: Blob): Promise<void> {
    if (isFolder(entry)) return this.#add(entry, { place, flags: 0 }, name.replace(/\/?$/, "/"));
    const { uncompressedSize, crc32, compressionMethod, version, rawBitFlag = 0 } = entry;
    const options = { passThrough: true, uncompressedSize, crc32, compressionMethod, version };
    return this.#add(entry, { place, flags: rawBitFlag & METHOD_FLAGS }, name, packed, options);
  }

  async close(comment: Uint8Array): Promise<void> {
    this.#amendNextChunk = (table) => {
      const listed = recordsOf(table).map((record, index) => ({ record, ...this.#written[index]! }));
      let start = 0;
      for (const { record, flags } of listed.sort((a, b) => a.place - b.place)) {
        record[FLAGS_IN_RECORD]! |= flags;
        table.set(record, start);
        start += record.length;
      }
    };
    await this.#zip.close(comment);
    this.#destination.releaseLock();
  }

  async abort(reason: unknown): Promise<void> {
    await this.#destination.abort(reason).catch(() => undefined);
    this.#destination.releaseLock();
  }

  async #add(
    entry: Entry,
    listing: { place: number; flags: number },
    name: string,
    content?: Blob,
    options?: ZipWriterAddDataOptions,
  ): Promise<void> {
    this.#written.push(listing);
    this.#amendNextChunk = (header) => {
      header[FLAGS_IN_LOCAL_HEADER]! |= listing.flags;
    };
    // Attributes are left behind, so that no entry is a link. The system that made it tells readers its name's encoding.
    await this.#zip.add(name, content && new BlobReader(content), {
      ...labelsOf(entry, name),
      rawLastModDate: Number(entry.rawLastModDate),
      versionMadeBy: entry.versionMadeBy,
      msDosCompatible: entry.msDosCompatible,
      ...options,
    });
  }
}
