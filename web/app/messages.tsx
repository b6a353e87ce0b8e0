/** Failures and notices, in the user's language. */

import { KakudaiError, type Notice } from "kakudai";
import type { ComponentChildren } from "preact";
import { Icon } from "./icon.tsx";
import { device, startFailure } from "./state/device.ts";
import { ownModelProblem } from "./state/own-model.ts";
import { isUpToDate, previewFailure } from "./state/preview.ts";
import { items, selected } from "./state/queue.ts";
import { isRunning } from "./state/run.ts";
import { text } from "./text/text.ts";
import { fitsImage } from "./viewer/limits.ts";

export function describeFailure(failure: unknown): string {
  return text.errors[failure instanceof KakudaiError ? failure.code : "internal"];
}

/** The library's English has the particulars; the translations say what the notice is about. */
function describeNotice({ code, message }: Notice): string {
  return text.notices?.[code] ?? message;
}

function Failure({ failure }: { failure: unknown }) {
  return (
    <div class="message failure" role="alert">
      <Icon name="alert" />
      <p>
        <strong>{describeFailure(failure)}</strong>
        <span lang="en">{failure instanceof Error ? failure.message : String(failure)}</span>
      </p>
    </div>
  );
}

function Note({ children }: { children: ComponentChildren }) {
  return (
    <div class="message">
      <Icon name="info" />
      <p>{children}</p>
    </div>
  );
}

export function Messages() {
  const item = selected.value;
  const failure = startFailure.value ?? item?.failure.value ?? previewFailure.value;
  const result = isUpToDate.value ? item?.result.value : undefined;
  // The page has its own note on one thread, before any job.
  const notices = result?.notices.filter(({ code }) => code !== "single-thread");
  const othersFailed = items.value.filter((other) => other !== item && other.failure.value);
  return (
    <div class="messages" aria-live="polite">
      {failure !== undefined && <Failure failure={failure} />}
      {othersFailed.length > 0 && !isRunning.value && (
        <Note>{text.othersFailed(othersFailed.length, othersFailed[0]!.path)}</Note>
      )}
      {ownModelProblem.value && <Note>{text.ownModel[ownModelProblem.value]}</Note>}
      {notices?.map((notice) => (
        <Note key={notice.code}>{describeNotice(notice)}</Note>
      ))}
      {result && !fitsImage(result) && <Note>{text.shownReduced}</Note>}
      {device.value?.build === "single" && <Note>{isSecureContext ? text.notIsolated : text.notSecure}</Note>}
    </div>
  );
}
