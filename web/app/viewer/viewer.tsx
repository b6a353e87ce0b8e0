import type { PictureInfo } from "kakudai";
import { useLayoutEffect, useRef } from "preact/hooks";
import { IconButton } from "../icon.tsx";
import { model } from "../state/choices.ts";
import type { Item } from "../state/item.ts";
import { placementOf } from "../state/placement.ts";
import { frameCount, isAnimation, isPlaying, shownFrames, step } from "../state/player.ts";
import { ranges } from "../state/settings.ts";
import { clip, leftResult, rightResult } from "../state/views.ts";
import { formatPercent } from "../text/format.ts";
import { text } from "../text/text.ts";
import { camera, fit, isMoved, magnification, stage, subject, zoomBy, zoomToActualSize } from "./camera.ts";
import { listenForGestures, ZOOM_STEP } from "./gestures.ts";
import { Layers } from "./layers.tsx";
import { SplitHandle, split } from "./split.tsx";
import { Tags } from "./tags.tsx";
import { Timeline } from "./timeline.tsx";

/** From this magnification on, pixels are drawn as squares. */
const CRISP_FROM = 3;

function Toolbar() {
  return (
    <div class="toolbar">
      <div class="toolbar zoom-steps">
        <IconButton icon="minus" label={text.viewer.zoomOut} onClick={() => zoomBy(1 / ZOOM_STEP)} />
        <span class="zoom">{formatPercent(magnification.value)}</span>
        <IconButton icon="plus" label={text.viewer.zoomIn} onClick={() => zoomBy(ZOOM_STEP)} />
      </div>
      <button type="button" class="quiet" title={text.viewer.actualSize} onClick={zoomToActualSize}>
        1:1
      </button>
      <IconButton icon="fit" label={text.viewer.fit} onClick={fit} />
    </div>
  );
}

function Player() {
  const count = frameCount.value;
  if (count === 1) return null;
  const toggle = () => {
    isPlaying.value = !isPlaying.value;
  };
  return (
    <div class="toolbar player">
      <IconButton icon="back" label={text.viewer.previousFrame} onClick={() => step(-1)} />
      {isAnimation.value && (
        <IconButton
          icon={isPlaying.value ? "pause" : "play"}
          label={isPlaying.value ? text.viewer.pause : text.viewer.play}
          onClick={toggle}
        />
      )}
      <IconButton icon="forward" label={text.viewer.nextFrame} onClick={() => step(1)} />
      <span class="zoom">{`${(shownFrames.value?.index ?? 0) + 1}/${count}`}</span>
    </div>
  );
}

export function Viewer({ item, picture }: { item: Item; picture: PictureInfo }) {
  const stageElement = useRef<HTMLDivElement>(null);
  const { width, height } = picture;
  const right = placementOf(picture, rightResult.value);
  const scale = Math.min(right.scale, ranges.scale.max);
  // Padding reaches beyond the original, evenly on both sides.
  const areas = [
    picture,
    right.area,
    leftResult.value ? placementOf(picture, leftResult.value).area : picture,
  ];
  const fullWidth = Math.max(...areas.map((area) => area.width));
  const fullHeight = Math.max(...areas.map((area) => area.height));

  useLayoutEffect(() => {
    const element = stageElement.current!;
    const unmounted = new AbortController();
    const observer = new ResizeObserver(([entry]) => {
      stage.value = entry!.contentRect;
    });
    observer.observe(element);
    listenForGestures(element, unmounted.signal);
    return () => {
      observer.disconnect();
      unmounted.abort();
    };
  }, []);
  useLayoutEffect(() => {
    const middle = { x: width / 2, y: height / 2 };
    subject.value = { width: fullWidth, height: fullHeight, middle, scale, stretch: right.stretch };
  }, [width, height, fullWidth, fullHeight, scale, right.stretch]);
  // Pictures of one size, such as a book's pages, keep the view.
  useLayoutEffect(fit, [width, height]);

  const isCrisp =
    magnification.value >= CRISP_FROM || (model.value === "nearest" && magnification.value >= 1);
  return (
    <div class="viewer">
      <div class="comparison" style={{ "--split": `${split.value}%` }}>
        <div
          ref={stageElement}
          class={["stage", isCrisp && "crisp", isMoved.value && "moved"].filter(Boolean).join(" ")}
          role="application"
          aria-label={text.viewer.stage}
          // biome-ignore lint/a11y/noNoninteractiveTabindex: it is panned and zoomed by keys
          tabIndex={0}
        >
          {camera.value && <Layers item={item} picture={picture} />}
        </div>
        <SplitHandle />
        <Tags item={item} />
      </div>
      {clip.value && <Timeline clip={clip.value} />}
      <div class="toolbars">
        <Player />
        <Toolbar />
      </div>
    </div>
  );
}
