/** From a picture and a job's options to a result's record. */

import { type ErrorCode, formats, KakudaiError, type UpscaleResult } from "kakudai";
import type { VideoOptions, VideoPart } from "kakudai/video";
import { formatFor, type JobOptions, withoutReader } from "./choices.ts";
import { getUpscaler } from "./device.ts";
import type { Reading } from "./item.ts";
import { loadArchives, loadVideo } from "./on-demand.ts";
import { putRecords, recordsOf } from "./record-store.ts";
import { keys, type Picture, type Result, ranAtOtherLevel } from "./records.ts";

type Made = Pick<Result, "facts" | "notices" | "failedPages" | "file">;

/** Each page is stored as it is made, so that a cancel or a reload loses none. */
async function makeArchive(
  { id, file }: Picture,
  type: string,
  options: JobOptions,
  key: string,
): Promise<Made> {
  const { upscaleArchive } = await loadArchives();
  // As blobs, which browsers can move out of memory.
  const parts: Blob[] = [];
  const writable = new WritableStream<Uint8Array<ArrayBuffer>>({
    write: (bytes) => void parts.push(new Blob([bytes])),
  });
  const pageKey = (index: number) => keys.pages(id, key) + index;
  const storedPage = (index: number) => recordsOf(id).value.get(pageKey(index)) as UpscaleResult | undefined;
  const { pages, failures, notices } = await upscaleArchive(await getUpscaler(), file, writable, {
    ...withoutReader(options, { isBook: true }),
    format: (page) => (options.reader ? undefined : formatFor(page, options, true)),
    ...(options.reader && { palette: ({ isCover }) => (isCover ? "auto" : "grey16") }),
    reuse: ({ index }) => storedPage(index),
    onPage: (page) =>
      "result" in page &&
      !storedPage(page.index) &&
      !ranAtOtherLevel(page.result) &&
      putRecords([[pageKey(page.index), page.result]]),
  });
  if (!pages[0]) {
    const { code, reason, message } = failures[0]!;
    throw new KakudaiError(code as ErrorCode, `${file.name}: ${message}`, { reason });
  }
  return {
    facts: pages[0],
    notices,
    failedPages: failures.map(({ name }) => name),
    file: new Blob(parts, { type }),
  };
}

/** Its parts are stored as they are made, so that a cancel or a reload loses little. So is the file as it is written. */
export async function makeVideo({ id, file }: Picture, options: VideoOptions, key: string): Promise<Made> {
  const prefix = keys.pages(id, key);
  const stored = (name: number | string) => recordsOf(id).value.get(prefix + name);
  const store = (name: number | string, value: unknown) => putRecords([[prefix + name, value]]);
  const blocks: Blob[] = [];
  const writable = new WritableStream<Uint8Array<ArrayBuffer>>({
    async write(bytes) {
      const name = `block-${blocks.length}`;
      await store(name, new Blob([bytes]));
      blocks.push(stored(name) as Blob);
    },
  });
  const parts = { get: (index: number) => stored(index) as VideoPart | undefined, set: store };
  const { upscaleVideo } = await loadVideo();
  const facts = await upscaleVideo(await getUpscaler(), file, writable, { ...options, parts });
  return {
    facts: { ...facts, format: facts.container },
    notices: facts.notices,
    failedPages: [],
    file: new Blob(blocks, { type: formats[facts.container].mediaType }),
  };
}

export async function make(
  picture: Picture,
  { info, archive }: Reading,
  options: JobOptions,
  key: string,
): Promise<Made> {
  if (archive) return makeArchive(picture, formats[archive].mediaType, options, key);
  const upscaler = await getUpscaler();
  const { blob, ...facts } = await upscaler.upscale(picture.file, {
    ...withoutReader(options, info),
    format: formatFor(info, options),
  });
  return { facts, notices: facts.notices, failedPages: [], file: blob };
}
