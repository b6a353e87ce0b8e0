import type { ModelName } from "kakudai";
import { useId } from "preact/hooks";
import { isStandIn, missingModels, model, offeredModels, resultSize } from "../state/choices.ts";
import { nameOf, ownModels } from "../state/own-model.ts";
import { selected } from "../state/queue.ts";
import { change, ranges, settings } from "../state/settings.ts";
import { text } from "../text/text.ts";
import { listedProps, Segments, Select } from "./controls.tsx";
import { SizeSettings } from "./size.tsx";

const MANNERS: Record<ModelName, keyof typeof text.manners | undefined> = {
  cunet: "faithful",
  "upconv7-art": "faithful",
  "upconv7-photo": "faithful",
  lite: "faithful",
  "swin-art": "faithful",
  cugan: "inventive",
  "swin-art-scan": "inventive",
  "swin-photo": "inventive",
  "realesr-general": "inventive",
  "realesr-video": "inventive",
  "realesrgan-anime": "inventive",
  "realesrgan-photo": "inventive",
  nearest: undefined,
};

function ModelSettings() {
  const choices = offeredModels.value.map((value) => {
    const own = ownModels.value.find(({ id }) => id === value);
    return { value, label: own ? nameOf(own) : text.models[value as ModelName] };
  });
  const manner = MANNERS[model.value as ModelName];
  const missing = missingModels.value;
  return (
    <div>
      <Select
        label={text.labels.model}
        value={model.value}
        choices={choices}
        onPick={(model) => change({ model })}
      />
      {manner && <p class="hint">{text.manners[manner]}</p>}
      {isStandIn.value && <p class="hint">{text.standIn}</p>}
      {missing.length > 0 && (
        <details class="hint">
          <summary>{text.moreModels}</summary>
          <p>{text.howToGetModels}</p>
          {missing.map((name) => (
            <code key={name}>npx kakudai models get {name}</code>
          ))}
        </details>
      )}
    </div>
  );
}

function NoiseSetting() {
  const props = listedProps("noise");
  const level = selected.value?.info.value?.noise;
  const applies =
    level !== undefined && props.choices.some(({ value, disabled }) => value === level && !disabled);
  const choices = props.choices.map((choice) =>
    choice.value === "auto" && applies
      ? { ...choice, label: text.automatic(text.values.noise[level]) }
      : choice,
  );
  return <Select {...props} choices={choices} />;
}

function FormatSettings() {
  const id = useId();
  const { format, quality } = settings.value;
  const picture = selected.value?.info.value;
  const props = listedProps("format");
  const choices = props.choices.map((choice) => ({
    ...choice,
    disabled: picture && choice.value !== "png" && !resultSize(picture, { format: choice.value }),
  }));
  return (
    <div>
      <Select {...props} choices={choices} />
      {format !== "png" && (
        <div class="quality">
          <label for={id}>{text.labels.quality}</label>
          <input
            id={id}
            type="range"
            min={ranges.quality.min}
            max={ranges.quality.max}
            value={quality}
            onInput={(event) => change({ quality: event.currentTarget.valueAsNumber })}
          />
          <span>{format === "webp" && quality === ranges.quality.max ? text.lossless : quality}</span>
        </div>
      )}
    </div>
  );
}

export function SimpleSettings() {
  return (
    <div class="group">
      <Segments {...listedProps("kind")} onPick={(kind) => change({ kind, model: "" })} />
      <ModelSettings />
      <SizeSettings />
      <NoiseSetting />
      <FormatSettings />
    </div>
  );
}
