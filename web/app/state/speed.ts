/** How fast this device has proved to be, from its previews and jobs. */

import { signal } from "@preact/signals";
import type { Size, Timings } from "kakudai";
import { cleanerFor, model, modelFor, options, optionsFor, type Shape, scaleOf } from "./choices.ts";
import { device } from "./device.ts";
import type { Reading } from "./item.ts";

/** A network reads about this many pixels more than each side of its area, which matters in a small preview. */
const CONTEXT = 28;
/** A run of this many pixels measures as well as any larger one. */
const RELIABLE_PIXELS = 250_000;

const runs = signal<Record<string, { pixels: number; milliseconds: number }>>({});

const pixelsOf = ({ width, height }: Size) => (width + CONTEXT) * (height + CONTEXT);

/** Names the settings that decide the time for a pixel of this picture. */
export function speedKey(picture: Shape): string {
  const { backend, tta } = optionsFor(picture);
  const chosen = modelFor(picture.isVideo);
  return [
    cleanerFor(chosen),
    chosen,
    backend,
    tta,
    device.value?.threads,
    Math.ceil(scaleOf(picture)),
  ].join();
}

/** swin_unet sees so far that a part of a picture takes as long as a picture this much wider and higher. */
const SWIN_SURROUNDINGS = 110;

/** The size of a picture that takes as long as this part of one. */
export function costOfPart(part: Size, picture: Size): Size {
  const isBlended = options.value.backend?.startsWith("ort-");
  const more = !isBlended && model.value.startsWith("swin-") ? SWIN_SURROUNDINGS : 0;
  return {
    width: Math.min(part.width + more, picture.width),
    height: Math.min(part.height + more, picture.height),
  };
}

export function recordSpeed(key: string, area: Size, timings: Timings): void {
  const pixels = pixelsOf(area);
  const known = runs.value[key];
  if (known && pixels < Math.min(known.pixels, RELIABLE_PIXELS)) return;
  runs.value = { ...runs.value, [key]: { pixels, milliseconds: timings.infer + timings.encode } };
}

export function millisecondsPerPixel(picture: Shape): number | undefined {
  const run = runs.value[speedKey(picture)];
  return run && run.milliseconds / run.pixels;
}

/** The time for these files with the present settings, once a speed is known. An animation or a drawn video may take much less. */
export function estimate(files: Reading[]): number | undefined {
  const rates = files.map(({ info }) => millisecondsPerPixel(info));
  // Videos have a model of their own.
  const known = files.map(
    ({ info }, index) =>
      rates[index] ??
      rates.find((rate, other) => rate !== undefined && files[other]!.info.isVideo === info.isVideo),
  );
  if (known.length === 0 || known.includes(undefined)) return undefined;
  const countOf = ({ info, pages, clip }: Reading) =>
    clip?.frames ?? pages * (options.value.frames === "all" ? info.frames : 1);
  return files.reduce((sum, file, index) => sum + countOf(file) * pixelsOf(file.info) * known[index]!, 0);
}
