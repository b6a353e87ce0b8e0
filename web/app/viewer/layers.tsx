/** The pictures on the stage: left of the split the original or a result, and right of it what has been made. */

import type { Frame, Rect, Size } from "kakudai";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useBlobUrl } from "../blob-url.ts";
import { resultSize, scaleOf } from "../state/choices.ts";
import type { Item } from "../state/item.ts";
import { shownFrames } from "../state/player.ts";
import { preview } from "../state/preview.ts";
import type { Result } from "../state/records.ts";
import { dropTiles, tiles, working } from "../state/run.ts";
import { leftResult, leftView, original, rightResult, rightView } from "../state/views.ts";
import { text } from "../text/text.ts";
import { onScreen } from "./camera.ts";

function placed(rect: Rect) {
  const { x, y, width, height } = onScreen(rect);
  return { translate: `${x}px ${y}px`, width: `${width}px`, height: `${height}px` };
}

/** Where a result lies over its original. One that is cropped or padded differs from it. */
function areaOf(whole: Rect & { pixelAspect?: number }, result: Size, scale: number): Rect {
  // One whose pixels were made square has another shape than its original, and still shows all of it.
  const stretch = result.width / result.height / (whole.width / whole.height);
  if (whole.pixelAspect && Math.abs(stretch / whole.pixelAspect - 1) < 0.02) return whole;
  const isWhole =
    Math.abs(result.width - scale * whole.width) <= 1 && Math.abs(result.height - scale * whole.height) <= 1;
  const [width, height] = [result.width / scale, result.height / scale];
  return isWhole ? whole : { x: (whole.width - width) / 2, y: (whole.height - height) / 2, width, height };
}

function Tiles({ canvas }: { canvas: HTMLCanvasElement }) {
  const holder = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => holder.current?.replaceChildren(canvas), [canvas]);
  return <div ref={holder} role="img" aria-label={text.viewer.result} />;
}

function Still({ file, alt, onReady }: { file: Blob | undefined; alt: string; onReady?: () => void }) {
  const url = useBlobUrl(file);
  // Chromium declines to decode a very large image ahead of time, and still shows it.
  const whenDecoded = (image: HTMLImageElement) => image.decode().then(onReady, onReady);
  return url ? (
    <img src={url} alt={alt} onLoad={onReady && (({ currentTarget }) => whenDecoded(currentTarget))} />
  ) : null;
}

function FrameCanvas({ frame: { data, width, height }, label }: { frame: Frame; label: string }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(
    () => canvas.current!.getContext("2d")!.putImageData(new ImageData(data, width, height), 0, 0),
    [data, width, height],
  );
  return <canvas ref={canvas} width={width} height={height} role="img" aria-label={label} />;
}

function Made({ result, view, frame, whole }: { result: Result; view?: Blob; frame?: Frame; whole: Rect }) {
  // The tiles stay until the file, which has every pixel and its colour profile, can be drawn.
  const canvas = tiles.value?.resultId === result.id && !frame ? tiles.value.canvas.canvas : undefined;
  const swap = () => tiles.value?.resultId === result.id && dropTiles();
  return (
    <div
      class={canvas ? "layer checkers swapping" : "layer checkers"}
      style={placed(areaOf(whole, result.facts, result.scale))}
    >
      {canvas && <Tiles canvas={canvas} />}
      {frame ? (
        <FrameCanvas frame={frame} label={text.viewer.result} />
      ) : (
        <Still file={view} alt={canvas ? "" : text.viewer.result} onReady={swap} />
      )}
    </div>
  );
}

/** The preview, unless a job or a result has taken its place. */
export function shownPreview(item: Item) {
  return working.value === item || rightResult.value || shownFrames.value?.index ? undefined : preview.value;
}

function After({ item, whole }: { item: Item; whole: Rect }) {
  const [result, frames] = [rightResult.value, shownFrames.value];
  // A still result has no later frames to show.
  if (result && frames?.index && !frames.right) return null;
  if (result) return <Made result={result} view={rightView.value} frame={frames?.right} whole={whole} />;
  if (tiles.value?.item === item && !tiles.value.resultId) {
    return (
      <div class="layer veil" style={placed(areaOf(whole, resultSize(whole), scaleOf(whole)))}>
        <Tiles canvas={tiles.value.canvas.canvas} />
      </div>
    );
  }
  const part = shownPreview(item);
  if (!part) return null;
  return (
    <div class="layer checkers" style={placed(part.region)}>
      <Still file={part.file} alt={text.viewer.preview} />
    </div>
  );
}

function Before({ whole }: { whole: Rect }) {
  const frame = shownFrames.value?.left;
  if (leftResult.value)
    return <Made result={leftResult.value} view={leftView.value} frame={frame} whole={whole} />;
  return (
    <div class="layer checkers before" style={placed(whole)}>
      {frame ? (
        <FrameCanvas frame={frame} label={text.viewer.original} />
      ) : (
        <Still file={original.value} alt={text.viewer.original} />
      )}
    </div>
  );
}

export function Layers({ item, whole }: { item: Item; whole: Rect }) {
  const part = shownPreview(item);
  return (
    <>
      <Before whole={whole} />
      <div class="after">
        <After item={item} whole={whole} />
      </div>
      {part && <div class="layer frame" style={placed(part.region)} />}
    </>
  );
}
