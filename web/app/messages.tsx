/** Failures and notices, in the user's language. */

import { useSignal } from "@preact/signals";
import { KakudaiError } from "kakudai";
import { Icon, IconButton } from "./icon.tsx";
import { Note, NoteList } from "./note.tsx";
import { applyUpdate, waitingUpdate } from "./service-worker-client.ts";
import { device, isOnline, startFailure } from "./state/device.ts";
import { alreadyListed, leftOut } from "./state/intake.ts";
import { hasUnkeptResults } from "./state/keeping.ts";
import { offeredResult } from "./state/offers.ts";
import { ownModelProblem } from "./state/own-model.ts";
import { cannotPlay } from "./state/playback.ts";
import { previewFailure } from "./state/preview.ts";
import { items, selected } from "./state/queue.ts";
import { isWriting } from "./state/record-store.ts";
import { isRunning } from "./state/run.ts";
import { folderFailed } from "./state/saving.ts";
import { forgetRemovals, lastRemoval, undoRemoval } from "./state/undo.ts";
import { clip, rightResult } from "./state/views.ts";
import { codeOf, noticesOf } from "./text/describe.ts";
import { language, text } from "./text/text.ts";

/** A file that could not be fetched is rarely the connection's fault where the page knows better. */
function causeOf(failure: unknown) {
  const code = codeOf(failure);
  if (failure instanceof KakudaiError && failure.reason === "would-drop") return "wouldDrop";
  if ((code === "load-failed" || code === "download-failed") && !isOnline.value) return "offline";
  return code === "load-failed" && waitingUpdate.value ? "outdated" : code;
}

export const describeFailure = (failure: unknown): string => text.errors[causeOf(failure)];

function Failure({ failure, name }: { failure: unknown; name?: string }) {
  const cause = causeOf(failure);
  const particulars = <span lang="en">{failure instanceof Error ? failure.message : String(failure)}</span>;
  const advice = text.advice[cause];
  return (
    <div class="message failure" role="alert">
      <Icon name="alert" />
      <div>
        <strong>{text.errors[cause]}</strong>
        {advice ? (
          <>
            <p>
              {name && <bdi>{name}: </bdi>}
              {advice}
            </p>
            <details>
              <summary>{text.particulars}</summary>
              {particulars}
            </details>
          </>
        ) : (
          particulars
        )}
      </div>
    </div>
  );
}

function Update() {
  const isBlocked = useSignal(false);
  if (!waitingUpdate.value) return null;
  const apply = async () => {
    isBlocked.value = !(await applyUpdate());
  };
  const button = (
    <button type="button" disabled={isRunning.value || isWriting.value} onClick={apply}>
      {text.update.apply}
    </button>
  );
  return <Note actions={button}>{isBlocked.value ? text.update.otherTabs : text.update.waits}</Note>;
}

function Undo() {
  const what = lastRemoval.value?.what;
  if (!what) return null;
  const actions = (
    <>
      <button type="button" onClick={undoRemoval}>
        {text.queue.undo}
      </button>
      <IconButton icon="close" label={text.dismiss} onClick={forgetRemovals} once />
    </>
  );
  return (
    <Note actions={actions}>
      {"model" in what ? text.ownModel.removed(what.model) : text.queue.removed(what.pictures, what.results)}
    </Note>
  );
}

/** A video's job does not start until the user has agreed to what its result will lack. */
function Consent() {
  const video = clip.value;
  if (!video?.needsConsent) return null;
  const names = new Set(video.info.unsupported.map(({ kind }) => text.video.extras[kind]));
  const button = (
    <button type="button" disabled={isRunning.value} onClick={() => video.edit({ dropUnsupported: true })}>
      {text.video.allowLoss}
    </button>
  );
  return (
    <div class="question">
      <Note actions={button}>{text.video.wouldLose(new Intl.ListFormat(language).format(names))}</Note>
    </div>
  );
}

/** What has gone wrong, or needs an answer. It stands beside the button. */
export function Messages() {
  const item = selected.value;
  const failure = startFailure.value ?? item?.failure.value ?? previewFailure.value;
  const othersFailed = items.value.filter((other) => other !== item && other.failure.value);
  const omission = leftOut.value;
  return (
    <NoteList class="messages">
      {failure !== undefined && causeOf(failure) !== "wouldDrop" && (
        <Failure failure={failure} name={item?.picture.path} />
      )}
      {othersFailed.length > 0 && !isRunning.value && (
        <Note>{text.othersFailed(othersFailed.length, othersFailed[0]!.picture.path)}</Note>
      )}
      {ownModelProblem.value && <Note>{text.ownModel[ownModelProblem.value]}</Note>}
      {omission && (
        <Note>{typeof omission === "number" ? text.leftOut.hidden(omission) : text.leftOut[omission]}</Note>
      )}
      {hasUnkeptResults.value && <Note>{text.queue.notKept}</Note>}
      {alreadyListed.value > 0 && <Note>{text.leftOut.listed(alreadyListed.value)}</Note>}
      {folderFailed.value && <Note>{text.toFolder.failed}</Note>}
      {cannotPlay.value && <Note>{text.video.cannotPlay}</Note>}
      <Consent />
      <Undo />
      <Update />
    </NoteList>
  );
}

function whyOneThread(): string {
  if (crossOriginIsolated) return text.noThreads;
  return isSecureContext ? text.notIsolated : text.notSecure;
}

/** What is worth knowing about the result on offer, and about this device. */
export function Notes() {
  const result = offeredResult.value;
  return (
    <NoteList class="notes">
      {result && noticesOf(result).map((notice) => <Note key={notice}>{notice}</Note>)}
      {rightResult.value?.view && <Note>{text.shownReduced}</Note>}
      {device.value?.build === "single" && <Note>{whyOneThread()}</Note>}
    </NoteList>
  );
}
