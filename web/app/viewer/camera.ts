/** Which part of the picture is in view. Places are in the original's pixels unless they say "screen". */

import { computed, signal } from "@preact/signals";
import type { Rect, Size } from "kakudai";

export type Point = Pick<Rect, "x" | "y">;

/** The point at the middle of the stage, and the screen pixels for one of the original's. */
interface Camera extends Point {
  zoom: number;
}

const MARGIN = 16;
/** Screen pixels for one of the result's. */
const CLOSEST = 32;

export const stage = signal<Size>();
/** The original's size, and how many times as large its result is. */
export const subject = signal<Size & { scale: number }>();

/** Undefined keeps the whole picture in view. */
const moved = signal<Camera>();

export const isMoved = computed(() => moved.value !== undefined);

const clamp = (value: number, low: number, high: number) => Math.min(Math.max(value, low), high);

function zoomToFit({ width, height }: Size): number {
  const room = stage.value!;
  return Math.max(1e-6, Math.min((room.width - 2 * MARGIN) / width, (room.height - 2 * MARGIN) / height));
}

const fitted = computed((): Camera | undefined => {
  if (!stage.value || !subject.value) return undefined;
  const { width, height, scale } = subject.value;
  const filling = zoomToFit(subject.value);
  // Enlarging beyond 1:1 would blur the result, so only a picture that would look lost is.
  const zoom = Math.min(filling, scale * 2 < filling ? Math.floor(filling / scale) * scale : scale);
  return { x: width / 2, y: height / 2, zoom: Math.min(zoom, scale * CLOSEST) };
});

export const camera = computed(() => fitted.value && (moved.value ?? fitted.value));

/** Screen pixels for one of the result's. */
export const magnification = computed(() => (camera.value ? camera.value.zoom / subject.value!.scale : 1));

export const visibleRect = computed((): Rect | undefined => {
  if (!camera.value) return undefined;
  const { x, y, zoom } = camera.value;
  const span = (middle: number, screen: number, length: number) => {
    const start = clamp(Math.floor(middle - screen / zoom / 2), 0, length - 1);
    return [start, clamp(Math.ceil(middle + screen / zoom / 2), start + 1, length) - start] as const;
  };
  const [left, width] = span(x, stage.value!.width, subject.value!.width);
  const [top, height] = span(y, stage.value!.height, subject.value!.height);
  return { x: left, y: top, width, height };
});

export function onScreen(rect: Rect): Rect {
  const { x, y, zoom } = camera.value!;
  return {
    x: Math.round(stage.value!.width / 2 + (rect.x - x) * zoom),
    y: Math.round(stage.value!.height / 2 + (rect.y - y) * zoom),
    width: Math.max(1, rect.width * zoom),
    height: Math.max(1, rect.height * zoom),
  };
}

function limitZoom(zoom: number): number {
  const { scale } = subject.value!;
  return clamp(zoom, Math.min(fitted.value!.zoom, scale) / 2, scale * CLOSEST);
}

/** Some of the picture always stays under the middle of the stage. */
function moveTo({ x, y, zoom }: Camera): void {
  moved.value = { x: clamp(x, 0, subject.value!.width), y: clamp(y, 0, subject.value!.height), zoom };
}

export function fit(): void {
  moved.value = undefined;
}

export function panBy(screenX: number, screenY: number): void {
  if (!camera.value) return;
  const { x, y, zoom } = camera.value;
  moveTo({ x: x - screenX / zoom, y: y - screenY / zoom, zoom });
}

/** `anchor`, in screen pixels from the middle of the stage, stays where it is. */
export function zoomBy(factor: number, anchor: Point = { x: 0, y: 0 }): void {
  if (!camera.value) return;
  const { x, y, zoom: before } = camera.value;
  const zoom = limitZoom(before * factor);
  const shift = 1 / before - 1 / zoom;
  moveTo({ x: x + anchor.x * shift, y: y + anchor.y * shift, zoom });
}

export function zoomToActualSize(): void {
  zoomBy(1 / magnification.value);
}

export function zoomTo(rect: Rect): void {
  moveTo({ x: rect.x + rect.width / 2, y: rect.y + rect.height / 2, zoom: limitZoom(zoomToFit(rect)) });
}
