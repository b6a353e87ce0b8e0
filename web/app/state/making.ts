/** From a picture and a job's options to a result's record. */

import { type ErrorCode, KakudaiError, type UpscaleOptions } from "kakudai";
import { formatFor } from "./choices.ts";
import { getUpscaler } from "./device.ts";
import { loadArchives, type Reading } from "./item.ts";
import { ARCHIVE_TYPES, type Picture, type Result } from "./records.ts";

type Made = Pick<Result, "facts" | "notices" | "failedPages" | "file">;

async function makeArchive({ file }: Picture, type: string, options: UpscaleOptions): Promise<Made> {
  const { upscaleArchive } = await loadArchives();
  const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>();
  // Browsers move a large blob to disk while it is made.
  const collecting = new Response(readable, { headers: { "Content-Type": type } }).blob();
  collecting.catch(() => undefined);
  const { pages, failures, notices } = await upscaleArchive(await getUpscaler(), file, writable, {
    ...options,
    format: (page) => formatFor(page, options),
  });
  if (!pages[0])
    throw new KakudaiError(failures[0]!.code as ErrorCode, `${file.name}: ${failures[0]!.message}`);
  return { facts: pages[0], notices, failedPages: failures.map(({ name }) => name), file: await collecting };
}

export async function make(
  picture: Picture,
  { info, archive }: Reading,
  options: UpscaleOptions,
): Promise<Made> {
  if (archive) return makeArchive(picture, ARCHIVE_TYPES[archive === "epub" ? archive : "zip"], options);
  const upscaler = await getUpscaler();
  const { blob, ...facts } = await upscaler.upscale(picture.file, {
    ...options,
    format: formatFor(info, options),
  });
  return { facts, notices: facts.notices, failedPages: [], file: blob };
}
