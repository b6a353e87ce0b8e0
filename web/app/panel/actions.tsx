/** The foot of the panel: start or cancel, progress, and the ways to take results away. */

import { signal } from "@preact/signals";
import { DownloadLink } from "../download-link.tsx";
import { Icon, IconButton } from "../icon.tsx";
import { Messages } from "../messages.tsx";
import { optionsKey } from "../state/choices.ts";
import { batchOffers, offeredResult, presentKeyFor } from "../state/offers.ts";
import { fractionDone, status } from "../state/progress.ts";
import { items, removeResult, selected } from "../state/queue.ts";
import { isArchive, isVideo, type Result } from "../state/records.ts";
import { cancel, canRun, estimateFor, isFinished, isRunning, pending, run, working } from "../state/run.ts";
import { canPickFolder, copyToClipboard, folder, isZipping, pickFolder, saveZip } from "../state/saving.ts";
import { describeSettings } from "../text/describe.ts";
import { formatBytes, formatDuration, formatPercent, formatSize } from "../text/format.ts";
import { text } from "../text/text.ts";

const FEEDBACK_MILLISECONDS = 4000;

/** The answer to the last action, while the settings and the result are still those that it was about. */
const feedback = signal<{ words: string; about: string }>();
const subject = () => [optionsKey.value, offeredResult.value?.id, items.value.length].join();

function say(words: string): void {
  const said = { words, about: subject() };
  feedback.value = said;
  setTimeout(() => {
    if (feedback.value === said) feedback.value = undefined;
  }, FEEDBACK_MILLISECONDS);
}

function JobProgress() {
  if (!status.value) return null;
  const { stage, fraction, index, count, millisecondsLeft, framesPerSecond } = status.value;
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
      {framesPerSecond && <p class="status">{text.video.rate(framesPerSecond.toFixed(1))}</p>}
      <progress value={done} aria-label={text.progress} />
    </>
  );
}

const isCurrent = (result: Result) => items.value.some((item) => item.current.value?.id === result.id);
const settingsOf = (result: Result) => describeSettings(result, [{ key: presentKeyFor(result) }]);

function describe(result: Result): string {
  const kind = isCurrent(result) ? [text.queue.done] : [text.queue.earlier, settingsOf(result)];
  return [...kind, formatSize(result.facts), formatBytes(result.file.size)].join(" · ");
}

function Summary({ result }: { result: Result | undefined }) {
  const milliseconds = isRunning.value || isFinished.value ? undefined : estimateFor(pending.value);
  const said = feedback.value?.about === subject() && feedback.value.words;
  return (
    <div class="summary" role="status">
      {said ? <p>{said}</p> : result && <p>{describe(result)}</p>}
      {milliseconds !== undefined && (
        <p>{text.estimate(formatDuration(milliseconds), pending.value.length)}</p>
      )}
    </div>
  );
}

function start(): void {
  if (pending.value.length === 0) say(text.nothingToDo);
  else void run();
}

export function BatchButtons() {
  const offers = batchOffers.value;
  const first = offers[0]?.result;
  const zip = () => !isZipping.value && saveZip(offers).catch(() => say(text.zipFailed));
  const stopWriting = () => {
    folder.value = undefined;
  };
  return (
    <div class="row batch">
      {first && offers.length > 1 && !isRunning.value && (
        <button type="button" aria-busy={isZipping.value} onClick={zip}>
          {isZipping.value ? <span class="spinner" /> : <Icon name="download" />}
          {isZipping.value ? text.zipping : text.saveZip(offers.length)}
          {!isCurrent(first) && ` (${settingsOf(first)})`}
        </button>
      )}
      {canPickFolder && (items.value.length > 1 || folder.value) && (
        <button type="button" onClick={() => (folder.value ? stopWriting() : pickFolder())}>
          <Icon name="folder" />
          {folder.value ? text.toFolder.stop(folder.value.name) : text.toFolder.pick}
        </button>
      )}
    </div>
  );
}

export function Actions() {
  const item = selected.value;
  const result = item && working.value === item && !item.current.value ? undefined : offeredResult.value;
  const hasOthers = item?.results.value.some((other) => other !== item.current.value);
  const copy = (copied: Result) =>
    copyToClipboard(copied).then(
      () => say(text.copied),
      () => say(text.copyFailed),
    );
  return (
    <div class={item ? "actions" : "actions unused"}>
      <Messages />
      <JobProgress />
      <Summary result={result} />
      <div class="row">
        {/* One button for both, so that the focus stays on it. The second half of a double click is ignored. */}
        <button
          type="button"
          class={isRunning.value || isFinished.value ? "large" : "primary large"}
          disabled={!isRunning.value && !canRun.value}
          onClick={(event) => event.detail < 2 && (isRunning.value ? cancel() : start())}
        >
          {isRunning.value ? text.cancel : text.upscale}
        </button>
        {item && result && (
          <>
            <DownloadLink
              result={result}
              class={isFinished.value ? "button primary large" : "button large"}
              title={describe(result)}
            >
              <Icon name="download" />
              {text.download}
            </DownloadLink>
            {!isArchive(result) && !isVideo(result) && (
              <IconButton icon="copy" label={text.copy} onClick={() => copy(result)} />
            )}
            {hasOthers && (
              <IconButton icon="close" label={text.discard} onClick={() => removeResult(result)} once />
            )}
          </>
        )}
      </div>
    </div>
  );
}
