/** Tells an archive by its content. */

import { BlobReader, ZipReader } from "@zip.js/zip.js/lib/zip-core-native.js";
import { formatOfContent, formatOfName, formats } from "kakudai";

/** Only "zip" and "epub" are read. */
export type ArchiveKind = "zip" | "epub" | "rar" | "7z" | "tar";

/** Entries of a document or a program in a ZIP: Office, OpenDocument, Krita, OpenRaster, iWork, Procreate, Android, Java and iOS. */
const PACKAGE_ENTRY =
  /^(\[Content_Types\]\.xml|mimetype|Index\/Document\.iwa|Document\.archive|AndroidManifest\.xml|.*\.class|Payload\/.*\.app\/.*)$/;

export const isEpub = (names: string[]) =>
  names.includes("META-INF/container.xml") && names.some((name) => /\.opf$/i.test(name));

export async function signatureOf(file: Blob): Promise<ArchiveKind | undefined> {
  const format = formatOfContent(new Uint8Array(await file.slice(0, 512).arrayBuffer()));
  return format && formats[format].kind === "archive" ? (format as ArchiveKind) : undefined;
}

/**
 * Nothing for a file that is no archive, and for a document or a program in a ZIP, which larger pictures would break.
 * A name that says ZIP counts where the content leaves a doubt: for such a document, and for a ZIP behind other data.
 */
export async function archiveKindOf(file: Blob): Promise<ArchiveKind | undefined> {
  const kind = await signatureOf(file);
  const isNamedZip = file instanceof File && formatOfName(file.name) === "zip";
  if (kind ? kind !== "zip" : !isNamedZip) return kind;
  const entries = await new ZipReader(new BlobReader(file), { filenameValidation: "tolerant" })
    .getEntries()
    .catch(() => undefined);
  if (!entries) return kind;
  const names = entries.map(({ filename }) => filename);
  if (isEpub(names)) return "epub";
  return isNamedZip || !names.some((name) => PACKAGE_ENTRY.test(name)) ? "zip" : undefined;
}
