/** The pictures on the stage: left of the split the original or a result, and right of it what has been made. */

import type { Frame, PictureInfo, Rect, Size } from "kakudai";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useBlobUrl } from "../blob-url.ts";
import { optionsFor, type Shape } from "../state/choices.ts";
import type { Item } from "../state/item.ts";
import { clipTo, placementOf, wholeOf } from "../state/placement.ts";
import { isPlayingVideo, screens } from "../state/playback.ts";
import { shownFrames } from "../state/player.ts";
import { preview } from "../state/preview.ts";
import { optionsOf, type Result } from "../state/records.ts";
import { dropTiles, tiles, working } from "../state/run.ts";
import { leftResult, leftView, original, rightResult, rightView } from "../state/views.ts";
import { text } from "../text/text.ts";
import { onScreen } from "./camera.ts";

function placed(rect: Rect) {
  const { x, y, width, height } = onScreen(rect);
  return { translate: `${x}px ${y}px`, width: `${width}px`, height: `${height}px` };
}

/** Cuts off what a child of the stage draws outside `rect`. */
function clippedTo(rect: Rect) {
  const { x, y, width, height } = onScreen(rect);
  return { clipPath: `inset(${y}px calc(100% - ${x + width}px) calc(100% - ${y + height}px) ${x}px)` };
}

/** A document's pages may differ in shape. Each is fitted into the `area` of the `first`. */
function areaOfFrame(area: Rect, first: Size, frame = first): Rect {
  const [across, down] = [frame.width / first.width, frame.height / first.height];
  const larger = Math.max(across, down);
  const [width, height] = [(area.width * across) / larger, (area.height * down) / larger];
  return { x: area.x + (area.width - width) / 2, y: area.y + (area.height - height) / 2, width, height };
}

function Tiles({ canvas }: { canvas: HTMLCanvasElement }) {
  const holder = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => holder.current?.replaceChildren(canvas), [canvas]);
  return <div ref={holder} role="img" aria-label={text.viewer.result} />;
}

function Still({ url, alt, onReady }: { url: string | undefined; alt: string; onReady?: () => void }) {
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
  return (
    <canvas ref={canvas} width={width} height={height} role="img" aria-label={label} aria-hidden={!label} />
  );
}

interface SideProps {
  picture: PictureInfo & Shape;
  frame?: Frame;
}

function Original({ picture, frame, url, label }: SideProps & { url?: string; label: string }) {
  return (
    <div class="layer checkers" style={placed(areaOfFrame(wholeOf(picture), picture, frame))}>
      {frame ? <FrameCanvas frame={frame} label={label} /> : <Still url={url} alt={label} />}
    </div>
  );
}

function Made({ picture, frame, result, view }: SideProps & { result: Result; view?: Blob }) {
  const url = useBlobUrl(view);
  // The tiles stay until the file, which has every pixel and its colour profile, can be drawn.
  const canvas = tiles.value?.resultId === result.id && !frame ? tiles.value.canvas.canvas : undefined;
  const swap = () => tiles.value?.resultId === result.id && dropTiles();
  return (
    <div
      class={canvas ? "layer checkers swapping" : "layer checkers"}
      style={placed(areaOfFrame(placementOf(picture, result).area, result.facts, frame))}
    >
      {canvas && <Tiles canvas={canvas} />}
      {frame ? (
        <FrameCanvas frame={frame} label={text.viewer.result} />
      ) : (
        <Still url={url} alt={canvas ? "" : text.viewer.result} onReady={swap} />
      )}
    </div>
  );
}

/** Lies over a side's still while a video plays. */
function Playing({
  item,
  picture,
  side,
  result,
}: SideProps & { item: Item; side: "left" | "right"; result?: Result }) {
  const video = useRef<HTMLVideoElement>(null);
  const start = (result && optionsOf(result).start) ?? 0;
  useLayoutEffect(() => {
    screens[side].value = { video: video.current!, start };
    return () => {
      screens[side].value = undefined;
    };
  }, [side, start]);
  return (
    <div class="layer" style={placed(result ? placementOf(picture, result).area : wholeOf(picture))}>
      <video
        ref={video}
        src={useBlobUrl(result?.file ?? item.picture.file)}
        muted={side === "left"}
        playsInline
        preload="auto"
      />
    </div>
  );
}

/** The preview, unless a job or a result has taken its place. */
export function shownPreview(item: Item) {
  return working.value === item || rightResult.value || shownFrames.value?.index || isPlayingVideo.value
    ? undefined
    : preview.value;
}

/** Until there is a result: the original as it will be cropped or padded, under the preview or the job's tiles. */
function Planned({ item, picture, frame, url }: SideProps & { item: Item; url?: string }) {
  const { area } = placementOf(picture);
  const part = shownPreview(item);
  const partUrl = useBlobUrl(part?.file);
  const plainUrl = useBlobUrl(part?.plain);
  const { strength = 1 } = optionsFor(picture);
  return (
    <div class="planned" style={clippedTo(area)}>
      {!frame && <div class="layer padding" style={placed(area)} />}
      <Original picture={picture} frame={frame} url={url} label="" />
      {tiles.value?.item === item && !tiles.value.resultId && (
        <div class="layer veil" style={placed(area)}>
          <Tiles canvas={tiles.value.canvas.canvas} />
        </div>
      )}
      {part && (
        <div class="layer checkers" style={placed(part.region)}>
          <Still url={partUrl} alt={text.viewer.preview} />
          {strength < 1 && <img class="plain" src={plainUrl} alt="" style={{ opacity: 1 - strength }} />}
        </div>
      )}
    </div>
  );
}

export function Layers({ item, picture }: { item: Item; picture: PictureInfo }) {
  const [left, right, frames] = [leftResult.value, rightResult.value, shownFrames.value];
  const part = shownPreview(item);
  // One address for both sides, so that the browser decodes the original once.
  const url = useBlobUrl(original.value);
  return (
    <>
      <div class="before">
        {left ? (
          <Made picture={picture} frame={frames?.left} result={left} view={leftView.value} />
        ) : (
          <Original picture={picture} frame={frames?.left} url={url} label={text.viewer.original} />
        )}
        {isPlayingVideo.value && <Playing item={item} picture={picture} side="left" result={left} />}
      </div>
      <div class="after">
        {right ? (
          <Made picture={picture} frame={frames?.right} result={right} view={rightView.value} />
        ) : (
          <Planned item={item} picture={picture} frame={frames?.right} url={url} />
        )}
        {isPlayingVideo.value && <Playing item={item} picture={picture} side="right" result={right} />}
      </div>
      {part && <div class="layer frame" style={placed(clipTo(part.region, placementOf(picture).area))} />}
    </>
  );
}
