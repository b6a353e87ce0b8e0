/** Labelled form controls over values of any type. */

import { useId } from "preact/hooks";
import { inEffect, isPossible } from "../state/choices.ts";
import { change, type Listed, valuesOf } from "../state/settings.ts";
import { text } from "../text/text.ts";

export interface Choice<Value> {
  value: Value;
  label: string;
  disabled?: boolean;
}

interface Props<Value> {
  label: string;
  value: Value;
  choices: Choice<Value>[];
  onPick: (value: Value) => void;
}

export function Select<Value extends string | number>({ label, value, choices, onPick }: Props<Value>) {
  const id = useId();
  return (
    <div class="field">
      <label class="caption" for={id}>
        {label}
      </label>
      <select
        id={id}
        value={String(value)}
        disabled={choices.length > 1 && choices.every((choice) => choice.disabled || choice.value === value)}
        onChange={(event) => onPick(choices[event.currentTarget.selectedIndex]!.value)}
      >
        {choices.map((choice) => (
          <option key={choice.value} value={String(choice.value)} disabled={choice.disabled}>
            {choice.label}
          </option>
        ))}
      </select>
    </div>
  );
}

export function Segments<Value extends string | number>({ label, value, choices, onPick }: Props<Value>) {
  const name = useId();
  return (
    <fieldset class="field">
      <legend class="caption">{label}</legend>
      <div class="segments">
        {choices.map((choice) => (
          <label key={choice.value}>
            <input
              type="radio"
              name={name}
              checked={choice.value === value}
              disabled={choice.disabled}
              onChange={() => onPick(choice.value)}
            />
            {choice.label}
          </label>
        ))}
      </div>
    </fieldset>
  );
}

interface SliderProps {
  label: string;
  range: { min: number; max: number };
  value: number;
  shown: string | number;
  onInput: (value: number) => void;
}

export function Slider({ label, range: { min, max }, value, shown, onInput }: SliderProps) {
  const id = useId();
  return (
    <div class="slider">
      <label for={id}>{label}</label>
      <input
        id={id}
        type="range"
        min={min}
        max={max}
        value={value}
        onInput={(event) => onInput(event.currentTarget.valueAsNumber)}
      />
      <span>{shown}</span>
    </div>
  );
}

/** The props of a control for one of the settings that have a list of values. */
export function listedProps<Name extends keyof Listed>(name: Name): Props<Listed[Name]> {
  const labels: Record<string, string> = text.values[name];
  const values = valuesOf(name);
  return {
    label: text.labels[name],
    value: inEffect(name),
    choices: values.map((value) => ({
      value,
      label: labels[String(value)] ?? String(value),
      disabled: !isPossible(name, value),
    })),
    onPick: (value) => change({ [name]: value }),
  };
}
