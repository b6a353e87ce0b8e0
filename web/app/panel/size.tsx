import { useSignal } from "@preact/signals";
import type { Size } from "kakudai";
import { useId } from "preact/hooks";
import { resultSize, sizeProblem } from "../state/choices.ts";
import { selected } from "../state/queue.ts";
import { change, ranges, type Settings, settings } from "../state/settings.ts";
import { formatSize } from "../text/format.ts";
import { text } from "../text/text.ts";
import { type Choice, listedProps, Segments, Select } from "./controls.tsx";

const PRESETS = [1, 2, 3, 4];
const NO_TARGET = { width: 0, height: 0 };

const pixelsPerUnit = ({ unit, dpi }: Settings) => ({ px: 1, cm: dpi / 2.54, in: dpi })[unit];

function limited(name: keyof typeof ranges, value: number): number {
  const { min, max } = ranges[name];
  return Math.min(Math.max(value, min), max);
}

interface FieldProps {
  name: "scale" | "width" | "height" | "dpi";
  /** 0 shows as empty, with what it comes to in grey. */
  value: number;
  implied?: number;
  /** How many of the value's units one that is shown has. */
  unit?: number;
  decimals: number;
  onCommit(value: number): void;
}

function NumberField({ name, value, implied = 0, unit = 1, decimals, onCommit }: FieldProps) {
  const id = useId();
  const shown = (number: number) => String(Number((number / unit).toFixed(decimals)) || "");

  function commit(input: HTMLInputElement) {
    const typed = decimals ? input.valueAsNumber : Math.round(input.valueAsNumber);
    const legal = limited(name, typed * unit || (ranges[name].min > 0 ? settings.value[name] : 0));
    input.value = shown(legal);
    onCommit(legal);
  }

  return (
    <div class="field">
      <label class="caption" for={id}>
        {text.labels[name]}
      </label>
      <input
        id={id}
        type="number"
        min={0}
        step={decimals ? "any" : 1}
        // Left alone while it has the focus, so that a redraw keeps what is being typed.
        ref={(input) => {
          if (input && input !== document.activeElement) input.value = shown(value);
        }}
        placeholder={shown(implied)}
        onChange={(event) => commit(event.currentTarget)}
      />
    </div>
  );
}

function CustomSize({ size }: { size?: Size }) {
  const { scale, width, height, dpi } = settings.value;
  const isPrint = settings.value.unit !== "px";
  // A print keeps its size on paper.
  const changeDpi = (next: number) =>
    change({
      dpi: next,
      width: limited("width", (width * next) / dpi),
      height: limited("height", (height * next) / dpi),
    });
  const side = (name: "width" | "height") => (
    <NumberField
      name={name}
      value={settings.value[name]}
      implied={size?.[name]}
      unit={pixelsPerUnit(settings.value)}
      decimals={isPrint ? 2 : 0}
      onCommit={(value) => change({ [name]: value })}
    />
  );
  return (
    <>
      <div class="custom-size">
        <NumberField
          name="scale"
          value={width || height ? 0 : scale}
          decimals={6}
          onCommit={(scale) => change({ ...NO_TARGET, scale })}
        />
        <Select {...listedProps("unit")} />
        {isPrint && <NumberField name="dpi" value={dpi} decimals={0} onCommit={changeDpi} />}
      </div>
      <div class="custom-size">
        {side("width")}
        {side("height")}
        {width > 0 && height > 0 && <Select {...listedProps("fit")} />}
      </div>
    </>
  );
}

export function SizeSettings() {
  const wantsCustom = useSignal(false);
  const { scale, width, height, unit } = settings.value;
  const isCustom = wantsCustom.value || width > 0 || height > 0 || unit !== "px" || !PRESETS.includes(scale);
  const picture = selected.value?.reading.value?.info;
  const problem = picture && sizeProblem(picture);
  const size = picture && !problem ? resultSize(picture) : undefined;

  const choices: Choice<number | "custom">[] = PRESETS.map((value) => ({
    value,
    label: `${value}×`,
    disabled: picture && sizeProblem(picture, { ...NO_TARGET, scale: value }) !== undefined,
  }));
  function pick(value: number | "custom") {
    wantsCustom.value = value === "custom";
    if (value !== "custom") change({ ...NO_TARGET, unit: "px", scale: value });
  }

  return (
    <div>
      <Segments
        label={text.labels.size}
        value={isCustom ? "custom" : scale}
        choices={[...choices, { value: "custom", label: text.customSize }]}
        onPick={pick}
      />
      {isCustom && <CustomSize size={size} />}
      {picture && size && (
        <p class="hint">
          {formatSize(picture)} → <strong>{formatSize(size)}</strong>
        </p>
      )}
      {problem && <p class="hint failed">{text.tooLarge[problem]}</p>}
    </div>
  );
}
