/** Wheel, drag, pinch and keys, turned into moves of the camera. */

import { fit, type Point, panBy, zoomBy, zoomToActualSize } from "./camera.ts";

export const ZOOM_STEP = Math.SQRT2;
const PAN_STEP = 60;
const PIXELS_PER_LINE = 16;

const KEYS: Record<string, () => void> = {
  ArrowLeft: () => panBy(PAN_STEP, 0),
  ArrowRight: () => panBy(-PAN_STEP, 0),
  ArrowUp: () => panBy(0, PAN_STEP),
  ArrowDown: () => panBy(0, -PAN_STEP),
  "+": () => zoomBy(ZOOM_STEP),
  "=": () => zoomBy(ZOOM_STEP),
  "-": () => zoomBy(1 / ZOOM_STEP),
  "0": fit,
  "1": zoomToActualSize,
};

/** The middle of one or two fingers, and how far apart they are. */
function gripOf([first, second = first]: Point[]) {
  const [a, b] = [first!, second!];
  return { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2, spread: Math.hypot(a.x - b.x, a.y - b.y) };
}

export function listenForGestures(stage: HTMLElement, signal: AbortSignal): void {
  const pointers = new Map<number, Point>();
  const on = <Type extends keyof HTMLElementEventMap>(
    type: Type,
    listener: (event: HTMLElementEventMap[Type]) => void,
    target = stage,
  ) => target.addEventListener(type, listener, { signal, passive: false });

  function fromMiddle(event: MouseEvent): Point {
    const { x, y, width, height } = stage.getBoundingClientRect();
    return { x: event.clientX - x - width / 2, y: event.clientY - y - height / 2 };
  }

  on("pointerdown", (event) => {
    if (event.button !== 0) return;
    pointers.set(event.pointerId, fromMiddle(event));
    stage.setPointerCapture(event.pointerId);
  });
  on("pointermove", (event) => {
    if (!pointers.has(event.pointerId)) return;
    const before = gripOf([...pointers.values()]);
    pointers.set(event.pointerId, fromMiddle(event));
    const after = gripOf([...pointers.values()]);
    panBy(after.x - before.x, after.y - before.y);
    if (before.spread > 0 && after.spread > 0) zoomBy(after.spread / before.spread, after);
  });
  on("pointerup", (event) => pointers.delete(event.pointerId));
  on("pointercancel", (event) => pointers.delete(event.pointerId));
  on("dblclick", (event) => zoomBy(2, fromMiddle(event)));
  const turnWheel = (event: WheelEvent) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : PIXELS_PER_LINE);
    // A pinch on a touchpad arrives as small turns of the wheel with Ctrl held.
    zoomBy(2 ** (-pixels / (event.ctrlKey ? 100 : 300)), fromMiddle(event));
  };
  // The split and the tags lie over the stage, beside it in the document.
  on("wheel", turnWheel, stage.parentElement!);
  on("keydown", (event) => {
    const action = KEYS[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });
}
