/** What the viewer shows of the selected picture, in forms that browsers can show. */

import { computed, effect, type ReadonlySignal, signal, untracked } from "@preact/signals";
import { formats, outputFormats, type PictureInfo, type Size } from "kakudai";
import { fitsImage, reducedSize } from "../viewer/limits.ts";
import { getUpscaler, isOnline, threads } from "./device.ts";
import { coverOf, hasCode } from "./item.ts";
import { pickedResult } from "./offers.ts";
import { selected } from "./queue.ts";
import { isArchive, type Result } from "./records.ts";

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
  const isShowable = outputFormats[facts.format].isShownByBrowsers && facts.frames === 1;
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

export const original = loaded(
  computed(() => (selected.value?.reading.value ? selected.value : undefined)),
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

/** By id, because keeping or saving a result replaces its record. */
function viewOf(side: ReadonlySignal<Result | undefined>) {
  return loaded(
    computed(() => side.value?.id),
    (_, signal) => showableResult(side.value!, signal),
  );
}

export const leftView = viewOf(leftResult);
export const rightView = viewOf(rightResult);
