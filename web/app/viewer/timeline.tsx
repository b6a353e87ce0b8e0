/** Under a video: playing, moving to a frame, and trimming. */

import { IconButton } from "../icon.tsx";
import type { Clip } from "../state/clip.ts";
import { isPlayingVideo, pause } from "../state/playback.ts";
import { isRunning } from "../state/run.ts";
import { formatTime } from "../text/format.ts";
import { text } from "../text/text.ts";

function Trim({ clip }: { clip: Clip }) {
  const { start, end } = clip.span;
  const { duration, frames } = clip.info;
  const position = Number(clip.position.value.toFixed(3));
  // The frame in view is part of the result, at either end.
  const after = Number((position + duration / frames / 2).toFixed(3));
  return (
    <fieldset class="toolbar trim" disabled={isRunning.value} aria-label={text.video.trim}>
      <button
        type="button"
        class="quiet"
        onClick={() => clip.edit({ start: position, ...(position >= end && { end: duration }) })}
      >
        {text.video.startHere}
      </button>
      <button
        type="button"
        class="quiet"
        onClick={() => clip.edit({ end: after, ...(after <= start && { start: 0 }) })}
      >
        {text.video.endHere}
      </button>
      {(start > 0 || end < duration) && (
        <>
          <span class="zoom">{`${formatTime(start)}–${formatTime(end)}`}</span>
          <IconButton
            icon="close"
            label={text.video.whole}
            onClick={() => clip.edit({ start: 0, end: duration })}
          />
        </>
      )}
    </fieldset>
  );
}

export function Timeline({ clip }: { clip: Clip }) {
  const { duration, frames } = clip.info;
  const { start, end } = clip.span;
  const position = clip.position.value;
  const isPlaying = isPlayingVideo.value;
  const play = () => {
    isPlayingVideo.value = true;
  };
  function moveTo(frame: number): void {
    pause();
    void clip.seek((frame * duration) / frames);
  }
  return (
    <div class="toolbars timeline">
      <div
        class="toolbar scrubber"
        style={end - start < duration ? { "--start": start / duration, "--end": end / duration } : {}}
      >
        <IconButton
          icon={isPlaying ? "pause" : "play"}
          label={isPlaying ? text.viewer.pause : text.viewer.play}
          onClick={isPlaying ? pause : play}
        />
        <span class="track">
          <input
            type="range"
            aria-label={text.video.position}
            aria-valuetext={formatTime(position)}
            max={frames - 1}
            value={Math.round((position * frames) / duration)}
            onInput={({ currentTarget }) => moveTo(currentTarget.valueAsNumber)}
          />
        </span>
        <span class="zoom">{`${formatTime(position)} / ${formatTime(duration)}`}</span>
      </div>
      <Trim clip={clip} />
    </div>
  );
}
