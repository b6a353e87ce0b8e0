/** A video in the list: where the user is in it, and what they have decided about it. */

import { computed, signal } from "@preact/signals";
import type { VideoInfo, VideoOptions } from "kakudai/video";
import { getUpscaler } from "./device.ts";
import { loadVideo } from "./on-demand.ts";
import { putRecords, recordsOf } from "./record-store.ts";
import { keys, type Picture } from "./records.ts";

export type Edits = Pick<VideoOptions, "start" | "end" | "dropUnsupported">;

export const stillAt = async (file: Blob, time: number) =>
  (await loadVideo()).readVideoFrame(await getUpscaler(), file, time);

export class Clip {
  readonly info: VideoInfo;
  /** In seconds. */
  readonly position = signal(0);
  /** The frame at a recent position. */
  readonly still;
  readonly edits;
  readonly #picture: () => Picture;
  #isLoading = false;

  constructor(picture: () => Picture, info: VideoInfo, first: Blob) {
    this.#picture = picture;
    this.info = info;
    this.still = signal({ time: 0, file: first });
    const { id } = picture();
    this.edits = computed(() => (recordsOf(id).value.get(keys.edits(id)) ?? {}) as Edits);
  }

  get span(): { start: number; end: number } {
    const { start = 0, end = this.info.duration } = this.edits.value;
    return { start, end };
  }

  /** About how many lie within the span. */
  get frames(): number {
    return Math.ceil((this.info.frames * (this.span.end - this.span.start)) / this.info.duration);
  }

  /** The result would lose something, and the user has not agreed to that. */
  get needsConsent(): boolean {
    return this.info.unsupported.length > 0 && !this.edits.value.dropUnsupported;
  }

  edit(changes: Edits): void {
    const { start, end, dropUnsupported } = { ...this.edits.value, ...changes };
    // Equal edits must give equal keys.
    const edits = {
      start: start || undefined,
      end: end! < this.info.duration ? end : undefined,
      dropUnsupported,
    };
    void putRecords([[keys.edits(this.#picture().id), edits]]);
  }

  /** While the user drags, it decodes one frame at a time, and leaves out the positions between. */
  async seek(time: number): Promise<void> {
    this.position.value = time;
    if (this.#isLoading) return;
    this.#isLoading = true;
    for (let tried = this.still.peek().time; tried !== this.position.peek(); ) {
      tried = this.position.peek();
      // The job reports a damaged frame.
      const file = await stillAt(this.#picture().file, tried).catch(() => undefined);
      if (file) this.still.value = { time: tried, file };
    }
    this.#isLoading = false;
  }
}
