import { computed, signal } from "@preact/signals";
import { KakudaiError, type PictureInfo } from "kakudai";
import type { ArchiveKind } from "kakudai/archive";
import { optionsKey } from "./choices.ts";
import { getUpscaler } from "./device.ts";
import { ARCHIVE_ENDING } from "./names.ts";
import type { Picture, Result } from "./records.ts";

/** Of the file itself, whatever the settings or the network. */
const LASTING_FAILURES = ["bad-picture", "unsupported-format"];

export const hasCode = (error: unknown, ...codes: string[]) =>
  error instanceof KakudaiError && codes.includes(error.code);

/** The archives' code, which is fetched when it is first needed. */
export const loadArchives = () =>
  import("kakudai/archive").catch((error) => Promise.reject(new KakudaiError("load-failed", String(error))));

/** A picture neither starts nor is named like an archive, and so does not need the archives' code. */
async function archiveKindOf(file: File): Promise<ArchiveKind | undefined> {
  // The library says why a file cannot be read.
  const start = await file
    .slice(0, 4)
    .text()
    .catch(() => "");
  if (!/^(PK|Rar!|7z)/.test(start) && !(start && ARCHIVE_ENDING.test(file.name))) return undefined;
  return (await loadArchives()).archiveKindOf(file);
}

/** An archive is shown by its first page that can be read. */
export async function coverOf(archive: Blob): Promise<{ cover: File; info: PictureInfo; pages: number }> {
  const [pages, upscaler] = await Promise.all([(await loadArchives()).listPages(archive), getUpscaler()]);
  let failure: unknown;
  for (const page of pages) {
    try {
      const cover = await page.read();
      return { cover, info: await upscaler.inspect(cover), pages: pages.length };
    } catch (error) {
      failure ??= error;
    }
  }
  throw failure;
}

/** What has been read of a picture's file. */
export interface Reading {
  cover: File;
  info: PictureInfo;
  /** 1 unless it is an archive. */
  pages: number;
  archive?: ArchiveKind;
}

/** A picture in the queue, with its results. */
export class Item {
  readonly picture: Picture;
  readonly reading = signal<Reading>();
  /** Oldest first. */
  readonly results = signal<readonly Result[]>([]);
  readonly thumbnail = signal<Blob>();
  /** With the settings that it happened under, unless it was in reading the file. */
  readonly #failure = signal<{ error: unknown; key?: string }>();
  #inspection: Promise<Reading | undefined> | undefined;

  /** The result of the present settings. */
  readonly current = computed(() => this.results.value.findLast(({ key }) => key === optionsKey.value));

  /** Only while its cause may still hold. */
  readonly failure = computed(() => {
    const { error, key = optionsKey.value } = this.#failure.value ?? {};
    return key === optionsKey.value && !this.current.value ? error : undefined;
  });

  readonly isUnreadable = computed(
    () => this.#failure.value !== undefined && this.#failure.value.key === undefined,
  );

  constructor(picture: Picture, results: Result[] = []) {
    this.picture = picture;
    this.results.value = results;
  }

  /** Reads the header once; after a failure, again. */
  inspect(): Promise<Reading | undefined> {
    this.#inspection ??= this.#read().then(
      (reading) => {
        this.reading.value = reading;
        this.#failure.value = undefined;
        return reading;
      },
      (error) => {
        this.#inspection = undefined;
        // A new thread count replaces the upscaler in mid-call.
        if (hasCode(error, "disposed")) return this.inspect();
        this.fail(error);
        return undefined;
      },
    );
    return this.#inspection;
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

  async #read(): Promise<Reading> {
    const { file } = this.picture;
    const archive = await archiveKindOf(file);
    if (archive) return { ...(await coverOf(file)), archive };
    return { cover: file, info: await (await getUpscaler()).inspect(file), pages: 1 };
  }
}
