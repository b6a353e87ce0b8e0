/** Tells an archive by its content. */

import { BlobReader, ZipReader } from "@zip.js/zip.js/lib/zip-core-native.js";

/** Only "zip" and "epub" are read. */
export type ArchiveKind = "zip" | "epub" | "rar" | "7z" | "tar";

const SIGNATURES: [kind: ArchiveKind, offset: number, text: string][] = [
  ["zip", 0, "PK\x03\x04"],
  // An archive without entries, and the first part of a split one.
  ["zip", 0, "PK\x05\x06"],
  ["zip", 0, "PK\x07\x08"],
  ["rar", 0, "Rar!\x1a\x07"],
  ["7z", 0, "7z\xbc\xaf\x27\x1c"],
  ["tar", 257, "ustar\x0000"],
  ["tar", 257, "ustar  \0"],
];

/** Entries of a document or a program in a ZIP: Office, OpenDocument, Krita, OpenRaster, iWork, Procreate, Android, Java and iOS. */
const PACKAGE_ENTRY =
  /^(\[Content_Types\]\.xml|mimetype|Index\/Document\.iwa|Document\.archive|AndroidManifest\.xml|.*\.class|Payload\/.*\.app\/.*)$/;

export const isEpub = (names: string[]) =>
  names.includes("META-INF/container.xml") && names.some((name) => /\.opf$/i.test(name));

export async function signatureOf(file: Blob): Promise<ArchiveKind | undefined> {
  const start = String.fromCharCode(...new Uint8Array(await file.slice(0, 512).arrayBuffer()));
  return SIGNATURES.find(([, offset, text]) => start.startsWith(text, offset))?.[0];
}

/**
 * Nothing for a file that is no archive, and for a document or a program in a ZIP, which larger pictures would break.
 * A name that says ZIP counts where the content leaves a doubt: for such a document, and for a ZIP behind other data.
 */
export async function archiveKindOf(file: Blob): Promise<ArchiveKind | undefined> {
  const kind = await signatureOf(file);
  const isNamedZip = file instanceof File && /\.(cbz|zip)$/i.test(file.name);
  if (kind ? kind !== "zip" : !isNamedZip) return kind;
  const entries = await new ZipReader(new BlobReader(file), { filenameValidation: "tolerant" })
    .getEntries()
    .catch(() => undefined);
  if (!entries) return kind;
  const names = entries.map(({ filename }) => filename);
  if (isEpub(names)) return "epub";
  return isNamedZip || !names.some((name) => PACKAGE_ENTRY.test(name)) ? "zip" : undefined;
}
