/** What the page knows of a picture and of its results. All that it says or offers is derived from these. */

import { formats, type OutputFormat, outputFormats, type UpscaleOptions, type UpscaleResult } from "kakudai";
import type { ArchiveNotice } from "kakudai/archive";
import type { VideoInfo, VideoOptions } from "kakudai/video";

export interface Picture {
  /** Ids sort in the order in which they were made. */
  readonly id: string;
  readonly file: File;
  /** With the folders that it came in. */
  readonly path: string;
}

/** It never changes: saving it replaces the record. */
export interface Result {
  readonly id: string;
  readonly pictureId: string;
  /** The job's options as JSON, equal for equal settings. */
  readonly key: string;
  /** What ran: for an archive, on its first page. */
  readonly facts: Omit<UpscaleResult, "blob" | "format"> & { format: OutputFormat | VideoInfo["container"] };
  readonly notices: ArchiveNotice[];
  /** An archive's pages that were kept as they were. */
  readonly failedPages: string[];
  readonly file: Blob;
  /** A reduced copy, where the file is too large to show. */
  readonly view?: Blob;
  readonly isSaved: boolean;
}

/** Where each kind of record is stored. A picture is under its id. */
export const keys = {
  result: ({ pictureId, id }: Result) => `${pictureId}/${id}`,
  /** Apart from the result, so that a large file is not written again. */
  saved: (result: Result) => `${keys.result(result)}/saved`,
  /** A video's trim, and whether its result may lose tracks. */
  edits: (pictureId: string) => `${pictureId}/video/edits`,
  /** Each page of an unfinished book is an `UpscaleResult` under this and its index, and each part of a video a `VideoPart`. */
  pages: (pictureId: string, optionsKey: string) => `${pictureId}/pages/${encodeURIComponent(optionsKey)}/`,
};

export const isResultKey = (key: string) => key.split("/").length === 2;

let lastTime = 0;

export function newId(): string {
  lastTime = Math.max(lastTime + 0.001, Date.now());
  return `${lastTime.toFixed(3)}-${Math.random().toString(36).slice(2, 8)}`;
}

export const isArchive = ({ file }: Result) =>
  Object.values(formats).some(({ kind, mediaType }) => kind === "archive" && mediaType === file.type);

export const isVideo = ({ facts }: Result) => formats[facts.format].kind === "video";

/** Undefined for a video. */
export const pictureFormatOf = (result: Result) =>
  isVideo(result) ? undefined : (result.facts.format as OutputFormat);

/** Whether these options would give the same file. The automatic format comes to one of the others. */
export function isMadeWith(result: Result, optionsKey: string): boolean {
  const format = pictureFormatOf(result);
  if (!format) return result.key === optionsKey;
  const { frames } = result.facts;
  const keepsFormat = isArchive(result) || (frames > 1 && outputFormats[format].holds === "animation");
  const resolved = (key: string) =>
    (isArchive(result) ? key : key.replace(/,"reader":\d+/, "")).replace(
      '"format":"auto"',
      `"format":"${keepsFormat ? "same" : "png"}"`,
    );
  return resolved(result.key) === resolved(optionsKey);
}

/** The automatic noise level could not be had, and another ran. */
export const ranAtOtherLevel = ({ notices }: Pick<UpscaleResult, "notices">) =>
  notices.some(({ code }) => code === "other-noise");

/** An own model is an object with its name. */
type StoredModel = string | { name: string };

export const optionsOf = ({
  key,
}: Pick<Result, "key">): Omit<UpscaleOptions & VideoOptions, "model"> & {
  model: StoredModel | StoredModel[];
  reader?: number;
} => JSON.parse(key);
