import { useSignal } from "@preact/signals";
import type { ModelName } from "kakudai";
import {
  automaticLevel,
  denoiserFor,
  formatFor,
  isInventive,
  isListUnsure,
  isStandIn,
  isVideoSelected,
  levelsOf,
  MANNERS,
  missingModels,
  model,
  offeredModels,
  qualityOf,
  sizeProblem,
} from "../state/choices.ts";
import { device } from "../state/device.ts";
import { nameOf, ownModels } from "../state/own-model.ts";
import { ownModelFacts, ownModelSlowness } from "../state/own-model-facts.ts";
import { selected } from "../state/queue.ts";
import { change, ranges, settings } from "../state/settings.ts";
import { describeFormat, describeNoise } from "../text/describe.ts";
import { text } from "../text/text.ts";
import { listedProps, Segments, Select, Slider } from "./controls.tsx";
import { ReaderSetting, StrengthSetting } from "./look.tsx";
import { SizeSettings } from "./size.tsx";

const marked = (label: string, isAvailable: boolean) =>
  isAvailable ? label : text.offline.notAvailable(label);

/** serve.py serves the models folder, which `get` fills. Any other host has only what was copied into the site. */
function MoreModels({ missing }: { missing: ModelName[] }) {
  const command = useSignal("copy");
  async function askHost() {
    const response = await fetch("./", { method: "HEAD" }).catch(() => undefined);
    if (response?.headers.get("Server")?.startsWith("kakudai-serve")) command.value = "get";
  }
  return (
    <details class="hint" onToggle={askHost}>
      <summary>{text.moreModels}</summary>
      <p>{text.howToGetModels}</p>
      {missing.map((name) => (
        <code key={name}>{`npx kakudai models ${command.value} ${name}`}</code>
      ))}
    </details>
  );
}

function ModelSettings() {
  const choices = offeredModels.value.map((value) => {
    const own = ownModels.value.find(({ id }) => id === value);
    return {
      value,
      label: own
        ? nameOf(own)
        : marked(text.models[value as ModelName], !device.value || levelsOf(value).length > 0),
    };
  });
  const manner = MANNERS[model.value as ModelName];
  const facts = ownModelFacts.value;
  const missing = missingModels.value;
  return (
    <div>
      <Select
        label={text.labels.model}
        value={model.value}
        choices={choices}
        onPick={(model) => change(isVideoSelected.value ? { videoModel: model } : { model })}
      />
      {facts?.architecture && (
        <p class="hint">{`${text.ownModel.family}: ${facts.architecture} ${facts.scale}×`}</p>
      )}
      {ownModelSlowness.value && <p class="hint">{text.ownModel.slow(ownModelSlowness.value)}</p>}
      {manner && <p class="hint">{text.manners[manner]}</p>}
      {isInventive.value && <StrengthSetting />}
      {isStandIn.value && <p class="hint">{isListUnsure.value ? text.noModelList : text.standIn}</p>}
      {missing.length > 0 && !isListUnsure.value && <MoreModels missing={missing} />}
    </div>
  );
}

function NoiseSetting() {
  const props = listedProps("noise");
  const denoiser = denoiserFor(model.value);
  const wanted = selected.value?.reading.value?.info.noise;
  const level = wanted === undefined || model.value === "nearest" ? undefined : automaticLevel(wanted);
  const choices = props.choices.map(({ value, label, disabled }) => {
    if (value === "auto")
      return {
        value,
        label: level === undefined ? label : text.automatic(describeNoise(denoiser, level)),
      };
    if (disabled) return { value, disabled, label };
    return { value, label: marked(describeNoise(denoiser, value), levelsOf(denoiser).includes(value)) };
  });
  return <Select {...props} choices={choices} />;
}

function FormatSettings() {
  const { format, quality } = settings.value;
  const { info: picture, archive } = selected.value?.reading.value ?? {};
  const props = listedProps("format");
  const automatic = formatFor(picture ?? {}, { ...settings.value, format: "auto" }, archive !== undefined);
  const choices = props.choices.map((choice) => ({
    ...choice,
    label: choice.value === "auto" ? text.automatic(describeFormat(automatic)) : describeFormat(choice.value),
    disabled: picture && sizeProblem(picture, { format: choice.value }) === "format",
  }));
  return (
    <div>
      <Select {...props} choices={choices} />
      {qualityOf(format) !== "ignored" && (
        <Slider
          label={text.labels.quality}
          range={ranges.quality}
          value={quality}
          shown={
            qualityOf(format) === "lossless-at-100" && quality === ranges.quality.max
              ? text.lossless
              : quality
          }
          onInput={(quality) => change({ quality })}
        />
      )}
    </div>
  );
}

export function SimpleSettings() {
  const isBook = selected.value?.reading.value?.info.isBook;
  // An e-reader decides the size and the format.
  const isForReader = isBook && settings.value.reader > 0;
  return (
    <div class="group">
      <Segments {...listedProps("kind")} onPick={(kind) => change({ kind, model: "", videoModel: "" })} />
      <ModelSettings />
      {!isForReader && <SizeSettings />}
      {isBook && <ReaderSetting />}
      <NoiseSetting />
      {isVideoSelected.value ? <Select {...listedProps("codec")} /> : !isForReader && <FormatSettings />}
    </div>
  );
}
