/** What an entry in a table of options consists of. */

import type { Bytes } from "./values.ts";

export interface Option<Value> {
  /** Completes "It must be …". */
  expected: string;
  accepts(value: unknown): value is Value;
  /** Absent where it depends on the picture, the model or the format. */
  default?: Value;
  /** What to offer in a menu. */
  choices?: readonly Value[];
  range?: { min: number; max: number; whole: boolean };
  /** Its long flag is its name, with hyphens between the words. One without an argument sets it to true. */
  flag?: { short?: string; argument?: string; help: string };
}

/** What a caller may pass for a table of options. */
export type ValuesOf<Table> = {
  [Name in keyof Table]?: Table[Name] extends { accepts(value: unknown): value is infer Value }
    ? Value
    : never;
};

type With<Value, Key extends keyof Option<Value>> = Option<Value> & Required<Pick<Option<Value>, Key>>;

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null;
}

export function isBytes(value: unknown): value is Bytes {
  return value instanceof Blob || value instanceof ArrayBuffer || ArrayBuffer.isView(value);
}

export function show(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value);
  return isObject(value) ? "this object" : String(value);
}

export function rule<Value>(expected: string, test: (value: unknown) => boolean): Option<Value> {
  return { expected, accepts: (value): value is Value => test(value) };
}

export function oneOf<const Value>(...choices: Value[]): With<Value, "choices"> {
  const isListed = (value: unknown) => choices.includes(value as Value);
  return { ...rule<Value>(`one of ${choices.map(show).join(", ")}`, isListed), choices };
}

export function between(min: number, max: number): With<number, "range"> {
  const isInside = (value: unknown) => typeof value === "number" && value >= min && value <= max;
  return { ...rule<number>(`a number from ${min} to ${max}`, isInside), range: { min, max, whole: false } };
}

export function whole(min: number, max = Number.POSITIVE_INFINITY): With<number, "range"> {
  const expected = `a whole number ${Number.isFinite(max) ? `from ${min} to ${max}` : `of ${min} or more`}`;
  const isInside = (value: unknown) => Number.isSafeInteger(value) && between(min, max).accepts(value);
  return { ...rule<number>(expected, isInside), range: { min, max, whole: true } };
}

export function either<First, Second>(first: Option<First>, second: Option<Second>): Option<First | Second> {
  return rule(
    `${first.expected}, or ${second.expected}`,
    (value) => first.accepts(value) || second.accepts(value),
  );
}

export const trueOrFalse = { ...oneOf(false, true), expected: "true or false" };

export function callback<Argument>(): Option<(argument: Argument) => void> {
  return rule("a function", (value) => typeof value === "function");
}
