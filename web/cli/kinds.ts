/** What must be known of an input's content to name its output. Errors are left for the input's task to report. */

import {
  formatOfContent,
  formatOfName,
  formats,
  outputFormats,
  type PictureInfo,
  resultFormat,
  type UpscaleOptions,
  type Upscaler,
} from "kakudai";
import { archiveKindOf } from "kakudai/archive";
import { isContainer } from "../lib/video/pipeline/options.ts";
import { type Input, startOf, statusOf } from "./inputs.ts";
import { isNamedLike } from "./names.ts";
import { STANDARD_STREAM } from "./paths.ts";
import { openArchive, readPicture } from "./read-input.ts";

/** Enough to tell a format by, without reading the whole of a film that lies among the pictures. */
export const SIGNATURE_BYTES = 4096;

/** What is read from a pipe is gone, so only a regular file can be looked at before its job. */
const canBeReadTwice = (path: string) => path !== STANDARD_STREAM && statusOf(path)?.isFile();

/** Goes by the content first and then by the name, so that a damaged archive is reported as an archive. */
export async function withArchiveKind(input: Input): Promise<Input> {
  const { path } = input;
  const kind =
    canBeReadTwice(path) &&
    (await openArchive(path)
      .then(archiveKindOf)
      .catch(() => undefined));
  return { ...input, archive: kind || (isNamedLike("archive", path) ? "zip" : undefined) };
}

/** Likewise, so a picture with a video's ending is a picture, and a video with a wrecked start is a damaged video. */
export function withVideoKind(input: Input): Input {
  const { path } = input;
  // The other endings have other uses too, such as .mts for TypeScript.
  const named = [formatOfName(path)].find(isContainer);
  const format = canBeReadTwice(path) && (formatOfContent(startOf(path, SIGNATURE_BYTES)) ?? named);
  return format && formats[format].kind === "video" ? { ...input, video: format } : input;
}

/**
 * As much of a picture's header as decides its result's format. A folder may hold thousands of files, so only those are
 * read whole for which having several frames or pages would change that format.
 */
export async function pictureTypeOf(
  path: string,
  options: Pick<UpscaleOptions, "format" | "frames">,
  upscaler: Upscaler,
  signal: AbortSignal,
): Promise<Partial<PictureInfo>> {
  if (!canBeReadTwice(path)) return { format: formatOfName(path) };
  const format = formatOfContent(startOf(path, SIGNATURE_BYTES)) ?? formatOfName(path);
  const paged = Object.entries(outputFormats).some(
    ([name, { holds }]) => name === format && holds === "pages",
  );
  const [still, sequence] = [{ format }, { format, frames: 2, paged }];
  if (resultFormat(still, options) === resultFormat(sequence, options)) return still;
  return readPicture(path, signal)
    .then(({ picture }) => upscaler.inspect(picture))
    .catch(() => still);
}
