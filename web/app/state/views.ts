/** What the viewer shows of the selected picture, in forms that browsers can show. */

import { computed, effect, type ReadonlySignal, signal, untracked } from "@preact/signals";
import { formats, outputFormats, type PictureInfo, type Size } from "kakudai";
import { fitsImage, reducedSize } from "../viewer/limits.ts";
import { stillAt } from "./clip.ts";
import { getUpscaler, isOnline, threads } from "./device.ts";
import { coverOf, hasCode } from "./item.ts";
import { pickedResult } from "./offers.ts";
import { selected } from "./queue.ts";
import { isArchive, isVideo, optionsOf, pictureFormatOf, type Result } from "./records.ts";

/** Without one, the left side shows the original and the right the preview. */
export const leftResult = computed(() => pickedResult("left"));
export const rightResult = computed(() => pickedResult("right") ?? selected.value?.current.value);

async function asPng(file: Blob, size: Size, signal: AbortSignal): Promise<Blob> {
  const wanted = fitsImage(size) ? { scale: 1 } : reducedSize(size);
  return (await (await getUpscaler()).upscale(file, { model: "nearest", frames: "first", ...wanted, signal }))
    .blob;
}

/** Browsers agree on JPEG alone. Other files may be animated, turned by EXIF, or of a type they lack. */
function showableOriginal(file: Blob, info: PictureInfo, signal: AbortSignal): Promise<Blob> | Blob {
  return info.format === "jpeg" && fitsImage(info)
    ? new Blob([file], { type: formats.jpeg.mediaType })
    : asPng(file, info, signal);
}

async function showableResult(result: Result, signal: AbortSignal): Promise<Blob> {
  const { file, view, facts } = result;
  if (view) return view;
  const picture = isArchive(result) ? (await coverOf(file, signal)).cover : file;
  const isShowable = outputFormats[pictureFormatOf(result)!].isShownByBrowsers && facts.frames === 1;
  return isShowable ? picture : asPng(picture, facts, signal);
}

/** The blob that `load` gives for the present value of `subject`, once it has. Only that one is held. */
function loaded<Subject>(
  subject: ReadonlySignal<Subject | undefined>,
  load: (subject: Subject, signal: AbortSignal) => Promise<Blob>,
) {
  const latest = signal<{ subject: Subject; blob: Blob }>();
  effect(() => {
    const wanted = subject.value;
    // Either may be why an earlier attempt failed.
    threads.value;
    isOnline.value;
    if (wanted === undefined || latest.peek()?.subject === wanted) return;
    const stop = new AbortController();
    untracked(() => load(wanted, stop.signal)).then(
      (blob) => {
        if (!stop.signal.aborted) latest.value = { subject: wanted, blob };
      },
      () => undefined,
    );
    return () => stop.abort();
  });
  return computed(() => (latest.value?.subject === subject.value ? latest.value?.blob : undefined));
}

export const clip = computed(() => selected.value?.reading.value?.clip);

const originalPicture = loaded(
  computed(() => (selected.value?.reading.value && !clip.value ? selected.value : undefined)),
  async (item, signal) => {
    const { cover, info } = item.reading.value!;
    try {
      return await showableOriginal(cover, info, signal);
    } catch (error) {
      if (hasCode(error, "bad-picture", "unsupported-format")) item.fail(error);
      throw error;
    }
  },
);

export const original = computed(() => clip.value?.still.value.file ?? originalPicture.value);

/** A result's own times may be rounded to milliseconds. */
const TIME_ROUNDING_SECONDS = 0.001;

/** A video's frame at the user's position. The last one stays until the next has come. */
function frameOf(side: ReadonlySignal<Result | undefined>) {
  const latest = signal<{ id: string; file: Blob }>();
  effect(() => {
    const [result, time] = [side.value, clip.value?.still.value.time];
    if (!result || time === undefined || !isVideo(result)) return;
    const { start = 0, end = Number.POSITIVE_INFINITY } = optionsOf(result);
    if (time < start - TIME_ROUNDING_SECONDS || time >= end) {
      latest.value = undefined;
      return;
    }
    let isStale = false;
    untracked(() => stillAt(result.file, time - start + TIME_ROUNDING_SECONDS)).then(
      (file) => {
        if (!isStale) latest.value = { id: result.id, file };
      },
      () => undefined,
    );
    return () => {
      isStale = true;
    };
  });
  return computed(() => (latest.value?.id === side.value?.id ? latest.value?.file : undefined));
}

/** By id, because keeping or saving a result replaces its record. */
function viewOf(side: ReadonlySignal<Result | undefined>) {
  const picture = loaded(
    computed(() => (side.value && !isVideo(side.value) ? side.value.id : undefined)),
    (_, signal) => showableResult(side.value!, signal),
  );
  const frame = frameOf(side);
  return computed(() => picture.value ?? frame.value);
}

export const leftView = viewOf(leftResult);
export const rightView = viewOf(rightResult);
