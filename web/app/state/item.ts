import { computed, signal } from "@preact/signals";
import { type Format, formatOfContent, formatOfName, formats, KakudaiError, type PictureInfo } from "kakudai";
import type { ArchiveKind } from "kakudai/archive";
import { automaticLevel, levelsOf, modelFor, optionsKey, videoOptions } from "./choices.ts";
import { Clip, stillAt } from "./clip.ts";
import { getUpscaler } from "./device.ts";
import { loadArchives, loadVideo } from "./on-demand.ts";
import { recordsOf } from "./record-store.ts";
import { isMadeWith, isResultKey, keys, type Picture, type Result, ranAtOtherLevel } from "./records.ts";
import { settings, valuesOf } from "./settings.ts";

/** Of the file itself, whatever the settings or the network. */
const LASTING_FAILURES = ["bad-picture", "unsupported-format"];

/** What the library takes for automatic. */
const VIDEO_NOISE = 1;

export const hasCode = (error: unknown, ...codes: string[]) =>
  error instanceof KakudaiError && codes.includes(error.code);

/** By the file's start, or else by its name. A picture needs neither the archives' code nor that for video. */
async function kindOf(file: File): Promise<Format["kind"]> {
  // The library says why a file cannot be read.
  const start = await file
    .slice(0, 512)
    .arrayBuffer()
    .catch(() => undefined);
  if (!start?.byteLength) return "picture";
  const format = formatOfContent(new Uint8Array(start)) ?? formatOfName(file.name);
  return format ? formats[format].kind : "picture";
}

/** An archive is shown by its first page that can be read. */
export async function coverOf(
  archive: Blob,
  signal: AbortSignal,
): Promise<{ cover: File; info: PictureInfo; pages: number }> {
  const [pages, upscaler] = await Promise.all([(await loadArchives()).listPages(archive), getUpscaler()]);
  let failure: unknown;
  for (const page of pages) {
    try {
      const cover = await page.read();
      return { cover, info: await upscaler.inspect(cover, { signal }), pages: pages.length };
    } catch (error) {
      signal.throwIfAborted();
      failure ??= error;
    }
  }
  throw failure;
}

/** What has been read of a picture's file. */
export interface Reading {
  /** The file itself, an archive's first page, or the frame of a video that the user has moved to. */
  cover: Blob;
  info: PictureInfo & { isVideo?: boolean; isBook?: boolean };
  clip?: Clip;
  /** 1 unless it is an archive. */
  pages: number;
  archive?: ArchiveKind;
}

/** A picture in the queue: its stored records, and what this tab has found out about it. */
export class Item {
  readonly #id: string;
  /** It outlasts the record, for what still holds a removed item. */
  #lastPicture: Picture;
  readonly #picture = computed(() => {
    this.#lastPicture = (recordsOf(this.#id).value.get(this.#id) as Picture | undefined) ?? this.#lastPicture;
    return this.#lastPicture;
  });
  readonly #reading = signal<Reading>();
  /** Storage's copy takes the place of the user's file as soon as it is made. */
  readonly reading = computed((): Reading | undefined => {
    const reading = this.#reading.value;
    if (!reading || reading.archive) return reading;
    return { ...reading, cover: reading.clip?.still.value.file ?? this.picture.file };
  });
  /** A video's job, with its own edits. */
  readonly videoJob = computed(() => {
    const clip = this.#reading.value?.clip;
    return clip && { ...videoOptions.value, codec: settings.value.codec, ...clip.edits.value };
  });
  /** That of the result which the present settings would give. */
  readonly key = computed(() =>
    this.videoJob.value ? JSON.stringify(this.videoJob.value) : optionsKey.value,
  );
  /** Oldest first. */
  readonly results = computed((): readonly Result[] => {
    const records = recordsOf(this.#id).value;
    return [...records.keys()]
      .filter(isResultKey)
      .sort()
      .map((key) => records.get(key) as Result)
      .map((result) => ({ ...result, isSaved: records.has(keys.saved(result)) }));
  });
  /** Of an unfinished book, with the present settings. */
  readonly pagesDone = computed(() => this.pageKeys(this.key.value).length);
  /** Likewise of a video. */
  readonly framesDone = computed(() =>
    this.pageKeys(this.key.value)
      .map((key) => (recordsOf(this.#id).value.get(key) as { frames?: number }).frames ?? 0)
      .reduce((sum, frames) => sum + frames, 0),
  );
  /** Null where it could not be made. */
  readonly thumbnail = signal<Blob | null>();
  readonly isInView = signal(false);
  /** With the settings that it happened under, unless it was in reading the file. */
  readonly #failure = signal<{ error: unknown; key?: string }>();
  #inspection: { outcome: Promise<Reading | undefined>; stop: AbortController } | undefined;

  /** The result of the present settings. */
  readonly current = computed(() => this.resultFor(this.key.value));

  /** Only while its cause may still hold. */
  readonly failure = computed(() => {
    const { error, key = this.key.value } = this.#failure.value ?? {};
    return key === this.key.value && !this.current.value ? error : undefined;
  });

  readonly isUnreadable = computed(
    () => this.#failure.value !== undefined && this.#failure.value.key === undefined,
  );

  constructor(id: string) {
    this.#id = id;
    this.#lastPicture = recordsOf(id).value.get(id) as Picture;
  }

  get picture(): Picture {
    return this.#picture.value;
  }

  /** One that ran at a stand-in noise level counts only while the right level is still not to be had. */
  resultFor(key: string): Result | undefined {
    const result = this.results.value.findLast((each) => isMadeWith(each, key));
    const reading = this.reading.value;
    if (!result || !reading || !ranAtOtherLevel(result)) return result;
    // Each page of a book may want another level.
    const isBetterAtHand = reading.archive
      ? levelsOf(modelFor()).length === valuesOf("noise").length - 1
      : automaticLevel(reading.info.noise, modelFor(reading.info.isVideo)) === reading.info.noise;
    return isBetterAtHand ? undefined : result;
  }

  pageKeys(optionsKey: string): string[] {
    const prefix = keys.pages(this.#id, optionsKey);
    return [...recordsOf(this.#id).value.keys()].filter((key) => key.startsWith(prefix));
  }

  /** Reads the header once; after a failure, again. */
  inspect(): Promise<Reading | undefined> {
    if (this.#inspection) return this.#inspection.outcome;
    const stop = new AbortController();
    // Not all that it waits for can be stopped, such as the import of the archives' code.
    const stopped = new Promise<never>((_, reject) => {
      stop.signal.onabort = () => reject(stop.signal.reason);
    });
    const outcome = Promise.race([this.#read(stop.signal), stopped]).then(
      (reading) => {
        this.#reading.value = reading;
        this.#failure.value = undefined;
        return reading;
      },
      (error) => {
        this.#inspection = undefined;
        // A new thread count replaces the upscaler in mid-call.
        if (hasCode(error, "disposed") && !stop.signal.aborted) return this.inspect();
        this.fail(error);
        return undefined;
      },
    );
    this.#inspection = { outcome, stop };
    return outcome;
  }

  /** Gives up a header that is still being read. The next job tries again. */
  stopInspecting(): void {
    if (this.#reading.peek()) return;
    this.#inspection?.stop.abort(new KakudaiError("disposed", "Reading this file was cancelled."));
  }

  /** Without a key, the file cannot be read at all. */
  fail(error: unknown, key?: string): void {
    this.#failure.value = { error, key };
  }

  /** Forgets a failure that a new attempt, or the network's return, may cure. */
  forgive(): void {
    const failure = this.#failure.value;
    if (!failure || (failure.key === undefined && hasCode(failure.error, ...LASTING_FAILURES))) return;
    this.#failure.value = undefined;
    void this.inspect();
  }

  async #read(signal: AbortSignal): Promise<Reading> {
    const { file } = this.picture;
    const kind = await kindOf(file);
    if (kind === "video") return this.#readVideo();
    const archive = kind === "archive" && (await (await loadArchives()).archiveKindOf(file));
    if (archive) {
      const { info, ...cover } = await coverOf(file, signal);
      return { ...cover, info: { ...info, isBook: true }, archive };
    }
    return { cover: file, info: await (await getUpscaler()).inspect(file, { signal }), pages: 1 };
  }

  /** To the rest of the page, a video is the picture of one frame. */
  async #readVideo(): Promise<Reading> {
    const video = await (await loadVideo()).inspectVideo(this.picture.file);
    const cover = await stillAt(this.picture.file, 0);
    const { width, height, pixelAspect } = video;
    const info = {
      format: "png",
      width,
      height,
      noise: VIDEO_NOISE,
      frames: 1,
      paged: false,
      isVideo: true,
    } as const;
    const clip = new Clip(() => this.picture, video, cover);
    return { cover, info: { ...info, ...(pixelAspect !== 1 && { pixelAspect }) }, clip, pages: 1 };
  }
}
