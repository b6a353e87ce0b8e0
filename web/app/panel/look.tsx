/** The settings that tone a model down, chain it, or fit a book to an e-reader. */

import type { ModelName } from "kakudai";
import { cleanerFor, model, offeredCleaners } from "../state/choices.ts";
import { nameOf, ownModels } from "../state/own-model.ts";
import { change, ranges, settings } from "../state/settings.ts";
import { formatPercent } from "../text/format.ts";
import { text } from "../text/text.ts";
import { Select, Slider } from "./controls.tsx";

/** The heights of common screens, from 6 inches to 10. */
const READER_HEIGHTS = [1024, 1448, 1648, 1680, 1872, 1920, 2480];

export function StrengthSetting() {
  const { strength } = settings.value;
  return (
    <Slider
      label={text.labels.strength}
      range={ranges.strength}
      value={strength}
      shown={formatPercent(strength / 100)}
      onInput={(strength) => change({ strength })}
    />
  );
}

export function CleanerSetting() {
  const choices = offeredCleaners.value.map((value) => {
    const own = ownModels.value.find(({ id }) => id === value);
    return { value, label: own ? nameOf(own) : text.models[value as ModelName] };
  });
  return (
    <Select<string>
      label={text.labels.cleaner}
      value={cleanerFor(model.value) ?? ""}
      choices={[{ value: "", label: text.noiseKinds.none }, ...choices]}
      onPick={(cleaner) => change({ cleaner })}
    />
  );
}

export function ReaderSetting() {
  const { reader } = settings.value;
  const choices = READER_HEIGHTS.map((value) => ({ value, label: text.reader.height(value) }));
  return (
    <div>
      <Select
        label={text.labels.reader}
        value={reader}
        choices={[{ value: 0, label: text.details.off }, ...choices]}
        onPick={(reader) => change({ reader })}
      />
      {reader > 0 && <p class="hint">{text.reader.hint}</p>}
    </div>
  );
}
