import type { ModelName } from "kakudai";
import { Icon } from "../icon.tsx";
import { infoOf, model, ownModelInUse } from "../state/choices.ts";
import { isOnline } from "../state/device.ts";
import { hasCodecs, keepForOffline, keeping } from "../state/offline.ts";
import { formatPercent } from "../text/format.ts";
import { text } from "../text/text.ts";

export function OfflineSetting() {
  // An own model is kept already, and needs only the codecs.
  const name = ownModelInUse.value ? "lite" : (model.value as ModelName);
  const state = keeping.value?.model === name ? keeping.value.state : undefined;
  if (hasCodecs.value && infoOf(name)?.kept) return <p class="hint">{text.offline.kept}</p>;
  return (
    <div>
      <button
        type="button"
        disabled={!isOnline.value}
        onClick={() => typeof state !== "number" && keepForOffline(name)}
      >
        <Icon name="download" />
        {typeof state === "number" ? formatPercent(state) : text.offline.keep}
      </button>
      <p class={state === "failed" ? "hint failed" : "hint"}>
        {state === "failed" ? text.offline.failed : text.offline.hint}
      </p>
    </div>
  );
}
