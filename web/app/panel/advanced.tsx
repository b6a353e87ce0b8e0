import { isInventive, model } from "../state/choices.ts";
import { checkOffline } from "../state/offline.ts";
import { change, ranges, settings } from "../state/settings.ts";
import { text } from "../text/text.ts";
import { listedProps, Select } from "./controls.tsx";
import { CleanerSetting, StrengthSetting } from "./look.tsx";
import { OfflineSetting } from "./offline.tsx";
import { OwnModelSettings } from "./own-models.tsx";

function ThreadsSetting() {
  const chosen = crossOriginIsolated ? settings.value.threads : 0;
  const most = Math.min(Math.max(navigator.hardwareConcurrency || 4, chosen), ranges.threads.max);
  const choices = Array.from({ length: most + 1 }, (_, value) => ({
    value,
    label: value === 0 ? text.values.tile.auto : String(value),
    disabled: value > 0 && !crossOriginIsolated,
  }));
  return (
    <Select
      label={text.labels.threads}
      value={chosen}
      choices={choices}
      onPick={(threads) => change({ threads })}
    />
  );
}

export function AdvancedSettings() {
  return (
    <details class="section" onToggle={checkOffline}>
      <summary>{text.advanced}</summary>
      <div class="group compact">
        {!isInventive.value && model.value !== "nearest" && <StrengthSetting />}
        <CleanerSetting />
        <Select {...listedProps("colours")} />
        <Select {...listedProps("palette")} />
        <Select {...listedProps("tta")} />
        <Select {...listedProps("tile")} />
        <ThreadsSetting />
        <Select {...listedProps("backend")} />
        <Select {...listedProps("alpha")} />
        <Select {...listedProps("edges")} />
        <Select {...listedProps("frames")} />
        <Select {...listedProps("metadata")} />
        <Select {...listedProps("names")} />
        <OwnModelSettings />
        <OfflineSetting />
        <div>
          <a class="button" href="bench/" hreflang="en">
            {text.benchmark}
          </a>
        </div>
      </div>
    </details>
  );
}
