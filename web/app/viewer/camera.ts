/** Which part of the picture is in view. Places are in the original's pixels unless they say "screen". */

import { computed, signal } from "@preact/signals";
import type { Rect, Size } from "kakudai";
import type { Placement } from "../state/placement.ts";

export type Point = Pick<Rect, "x" | "y">;

/** The point at the middle of the stage, and the screen pixels across for one of the original's. */
interface Camera extends Point {
  zoom: number;
}

const MARGIN = 16;
/** Screen pixels for one of the result's. */
const CLOSEST = 32;

export const stage = signal<Size>();
/** The size of all that there is to see, its middle, and how its result is enlarged. */
export const subject = signal<Size & Pick<Placement, "scale" | "stretch"> & { middle: Point }>();

/** Undefined keeps the whole picture in view. */
const moved = signal<Camera>();

export const isMoved = computed(() => moved.value !== undefined);

const clamp = (value: number, low: number, high: number) => Math.min(Math.max(value, low), high);

function zoomToFit({ width, height }: Size): number {
  const room = stage.value!;
  const stretched = height * subject.value!.stretch;
  return Math.max(1e-6, Math.min((room.width - 2 * MARGIN) / width, (room.height - 2 * MARGIN) / stretched));
}

const fitted = computed((): Camera | undefined => {
  if (!stage.value || !subject.value) return undefined;
  const { middle, scale } = subject.value;
  const filling = zoomToFit(subject.value);
  // Enlarging beyond 1:1 would blur the result, so only a picture that would look lost is.
  const zoom = Math.min(filling, scale * 2 < filling ? Math.floor(filling / scale) * scale : scale);
  return { ...middle, zoom: Math.min(zoom, scale * CLOSEST) };
});

export const camera = computed(() => fitted.value && (moved.value ?? fitted.value));

/** Screen pixels for one of the result's. */
export const magnification = computed(() => (camera.value ? camera.value.zoom / subject.value!.scale : 1));

/** It may reach beyond the picture. */
export const visibleRect = computed((): Rect | undefined => {
  if (!camera.value) return undefined;
  const { x, y, zoom } = camera.value;
  const [width, height] = [stage.value!.width / zoom, stage.value!.height / zoom / subject.value!.stretch];
  return { x: x - width / 2, y: y - height / 2, width, height };
});

export function onScreen(rect: Rect): Rect {
  const { x, y, zoom } = camera.value!;
  const zoomDown = zoom * subject.value!.stretch;
  return {
    x: Math.round(stage.value!.width / 2 + (rect.x - x) * zoom),
    y: Math.round(stage.value!.height / 2 + (rect.y - y) * zoomDown),
    width: Math.max(1, rect.width * zoom),
    height: Math.max(1, rect.height * zoomDown),
  };
}

function limitZoom(zoom: number): number {
  const { scale } = subject.value!;
  return clamp(zoom, Math.min(fitted.value!.zoom, scale) / 2, scale * CLOSEST);
}

/** Some of the picture always stays under the middle of the stage. */
function moveTo({ x, y, zoom }: Camera): void {
  const { middle, width, height } = subject.value!;
  moved.value = {
    x: clamp(x, middle.x - width / 2, middle.x + width / 2),
    y: clamp(y, middle.y - height / 2, middle.y + height / 2),
    zoom,
  };
}

export function fit(): void {
  moved.value = undefined;
}

export function panBy(screenX: number, screenY: number): void {
  if (!camera.value) return;
  const { x, y, zoom } = camera.value;
  moveTo({ x: x - screenX / zoom, y: y - screenY / zoom / subject.value!.stretch, zoom });
}

/** `anchor`, in screen pixels from the middle of the stage, stays where it is. */
export function zoomBy(factor: number, anchor: Point = { x: 0, y: 0 }): void {
  if (!camera.value) return;
  const { x, y, zoom: before } = camera.value;
  const zoom = limitZoom(before * factor);
  const shift = 1 / before - 1 / zoom;
  moveTo({ x: x + anchor.x * shift, y: y + (anchor.y * shift) / subject.value!.stretch, zoom });
}

export function zoomToActualSize(): void {
  zoomBy(1 / magnification.value);
}

export function zoomTo(rect: Rect): void {
  moveTo({ x: rect.x + rect.width / 2, y: rect.y + rect.height / 2, zoom: limitZoom(zoomToFit(rect)) });
}
