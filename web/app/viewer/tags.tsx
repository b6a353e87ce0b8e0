/** What each side of the split is, and the choice of another where a picture has several results. */

import type { Item } from "../state/item.ts";
import { pickedSides } from "../state/offers.ts";
import { previewProgress } from "../state/preview.ts";
import { working } from "../state/run.ts";
import { leftResult, rightResult } from "../state/views.ts";
import { describeDifference, describeSettings } from "../text/describe.ts";
import { formatPercent } from "../text/format.ts";
import { text } from "../text/text.ts";
import { zoomTo } from "./camera.ts";
import { shownPreview } from "./layers.tsx";

function SideChoice({ item, side, other }: { item: Item; side: "left" | "right"; other?: string }) {
  const shown = (side === "left" ? leftResult : rightResult).value;
  const pick = (id: string) => {
    pickedSides.value = { ...pickedSides.value, [side]: id };
  };
  return (
    <div class="tag choice">
      {/* A menu would cut a long label off, so it lies unseen over words that wrap. */}
      <span aria-hidden="true">{shown ? describeDifference(shown, item.results.value) : other}</span>
      <select
        aria-label={text.viewer.sides[side]}
        value={shown?.id ?? ""}
        onChange={({ currentTarget }) => pick(currentTarget.value)}
      >
        {other && <option value="">{other}</option>}
        {item.results.value.map((result) => (
          <option key={result.id} value={result.id}>
            {describeSettings(result, item.results.value)}
          </option>
        ))}
      </select>
    </div>
  );
}

/** One button for both states, so that the focus stays on it when zooming makes a new preview. */
function PreviewTag({ item }: { item: Item }) {
  const [progress, part] = [previewProgress.value, shownPreview(item)];
  if (!progress && !part) return null;
  const isLoading = progress?.stage === "load" && progress.fraction < 1;
  const busy = isLoading ? `${text.stages.load} ${formatPercent(progress.fraction)}` : text.viewer.previewing;
  return (
    <button
      type="button"
      class="tag"
      title={text.viewer.toPreview}
      onClick={() => part && zoomTo(part.region)}
    >
      {progress && <span class="spinner" />}
      {progress ? busy : text.viewer.preview}
    </button>
  );
}

export function Tags({ item }: { item: Item }) {
  const isWorking = working.value === item;
  const hasChoice = !isWorking && item.results.value.some((result) => result !== item.current.value);
  const hasAfter = rightResult.value || isWorking;
  return (
    <div class="tags">
      <div>
        {hasChoice ? (
          <SideChoice item={item} side="left" other={text.viewer.before} />
        ) : (
          <span class="tag">{text.viewer.before}</span>
        )}
      </div>
      <div>
        {hasChoice && (
          <SideChoice
            item={item}
            side="right"
            other={item.current.value ? undefined : text.viewer.presentSettings}
          />
        )}
        {hasAfter && !hasChoice && <span class="tag">{text.viewer.after}</span>}
        {!hasAfter && <PreviewTag item={item} />}
      </div>
    </div>
  );
}
