/** What must be known of an input's content to name its output. A file that cannot be read says why in its turn. */

import type { PictureInfo, Upscaler } from "kakudai";
import { archiveKindOf } from "kakudai/archive";
import { type Input, startOf, statusOf } from "./inputs.ts";
import { STANDARD_STREAM } from "./paths.ts";
import { openArchive, readPicture } from "./reading.ts";

const ARCHIVE_EXTENSION = /\.(cb[zr7t]|zip|epub)$/i;
/** TIFF and AVIF: a still and a sequence of these become different formats. */
const SEQUENCE_CONTAINER = /^(II[*+]\0|MM\0[*+]|.{4}ftyp(avi[fs]|msf1))/s;

/** A look into a pipe would use its content up. */
const canBeReadTwice = (path: string) => path !== STANDARD_STREAM && statusOf(path)?.isFile();

/** By its content. The name counts where that says nothing, so that a damaged archive is called one. */
export async function withArchiveKind(input: Input): Promise<Input> {
  const { path } = input;
  const kind =
    canBeReadTwice(path) &&
    (await openArchive(path)
      .then(archiveKindOf)
      .catch(() => undefined));
  return { ...input, archive: kind || (ARCHIVE_EXTENSION.test(path) ? "zip" : undefined) };
}

/** The header of a file with several frames or pages, where having them changes the result's format. */
export async function sequenceIn(
  path: string,
  upscaler: Upscaler,
  signal: AbortSignal,
): Promise<PictureInfo | undefined> {
  if (!canBeReadTwice(path) || !SEQUENCE_CONTAINER.test(startOf(path, 12).toString("latin1")))
    return undefined;
  const info = await readPicture(path, signal)
    .then(({ picture }) => upscaler.inspect(picture))
    .catch(() => undefined);
  return info && info.frames > 1 ? info : undefined;
}
