/** The foot of the panel: start or cancel, progress, and the ways to take results away. */

import { useSignal } from "@preact/signals";
import { Icon, IconButton } from "../icon.tsx";
import { baseName } from "../state/names.ts";
import { type Result, results, selected } from "../state/queue.ts";
import {
  cancel,
  canRun,
  estimateFor,
  fractionDone,
  isFinished,
  isRunning,
  pending,
  run,
  status,
} from "../state/run.ts";
import { copyToClipboard, saveZip } from "../state/saving.ts";
import { formatBytes, formatDuration, formatPercent, formatSize } from "../text/format.ts";
import { text } from "../text/text.ts";

const FEEDBACK_MILLISECONDS = 4000;

function JobProgress() {
  if (!status.value) return null;
  const { stage, fraction, index, count, millisecondsLeft } = status.value;
  const isMeasured = stage === "load" || stage === "infer";
  const done = isMeasured ? fraction : fractionDone.value;
  return (
    <>
      <p class="status">
        <span>
          {count > 1 && `${index + 1}/${count} · `}
          {text.stages[stage]} {isMeasured && formatPercent(fraction)}
        </span>
        <span>{millisecondsLeft ? text.timeLeft(formatDuration(millisecondsLeft)) : ""}</span>
      </p>
      <progress value={done} aria-label={text.progress} />
    </>
  );
}

function Estimate() {
  const milliseconds = estimateFor(pending.value);
  return (
    <>{milliseconds !== undefined && text.estimate(formatDuration(milliseconds), pending.value.length)}</>
  );
}

function describe(result: Result): string {
  return [text.queue.done, formatSize(result), formatBytes(result.blob.size)].join(" · ");
}

export function Actions() {
  const feedback = useSignal("");
  const item = selected.value;
  const result = item?.activity.value === "idle" ? item.result.value : undefined;
  const summary = isFinished.value ? result && describe(result) : <Estimate />;

  async function report(work: Promise<void>, success: string, failure: string) {
    feedback.value = await work.then(
      () => success,
      () => failure,
    );
    setTimeout(() => {
      feedback.value = "";
    }, FEEDBACK_MILLISECONDS);
  }

  return (
    <div class={item ? "actions" : "actions unused"}>
      <JobProgress />
      <p class="status" role="status">
        {feedback.value || (!isRunning.value && summary)}
      </p>
      <div class="row">
        {/* One button for both, so that the focus stays on it. The second half of a double click is ignored. */}
        <button
          type="button"
          class={isRunning.value || isFinished.value ? "large" : "primary large"}
          disabled={!isRunning.value && !canRun.value}
          onClick={(event) => event.detail < 2 && (isRunning.value ? cancel() : run())}
        >
          {isRunning.value ? text.cancel : text.upscale}
        </button>
        {result && (
          <>
            <a
              class={isFinished.value ? "button primary large" : "button large"}
              href={result.url}
              download={baseName(result.path)}
              title={describe(result)}
            >
              <Icon name="download" />
              {text.download}
            </a>
            <IconButton
              icon="copy"
              label={text.copy}
              onClick={() => report(copyToClipboard(result), text.copied, text.copyFailed)}
            />
          </>
        )}
      </div>
      {results.value.length > 1 && !isRunning.value && (
        <button type="button" onClick={() => report(saveZip(results.value), "", text.zipFailed)}>
          <Icon name="folder" />
          {text.saveZip(results.value.length)}
        </button>
      )}
    </div>
  );
}
