import { Icon } from "../icon.tsx";
import { isOnline } from "../state/device.ts";
import { keepForOffline, keeping, worksOffline } from "../state/offline.ts";
import { formatPercent } from "../text/format.ts";
import { text } from "../text/text.ts";

export function OfflineSetting() {
  const state = keeping.value;
  if (worksOffline.value) return <p class="hint">{text.offline.kept}</p>;
  return (
    <div>
      <button
        type="button"
        disabled={!isOnline.value}
        onClick={() => typeof state !== "number" && keepForOffline()}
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
