/** Records in the user's words. */

import {
  type ErrorCode,
  type FormatName,
  formats,
  KakudaiError,
  type ModelTraits,
  type NoiseLevel,
  noiseKind,
} from "kakudai";
import type { ArchiveNotice } from "kakudai/archive";
import { device } from "../state/device.ts";
import { optionsOf, type Result, ranAtOtherLevel } from "../state/records.ts";
import { formatPercent, formatSize, formatTime } from "./format.ts";
import { text } from "./text.ts";

/** The names of formats are the same in every language. */
export const describeFormat = (format: FormatName | "same") =>
  format === "same" ? text.values.format.same : formats[format].label;

export const codeOf = (failure: unknown): ErrorCode =>
  failure instanceof KakudaiError ? failure.code : "internal";

/** The library's English has the particulars; the translations say what the notice is about. */
export function describeNotice({ code, message, pages }: ArchiveNotice): string {
  const translation = text.notices?.[code];
  if (!translation) return message;
  return pages ? `${pages.join(", ")}: ${translation}` : translation;
}

/** The page has its own note on one thread, before any job. */
export function noticesOf({ notices, failedPages }: Result): string[] {
  const told = notices.filter(({ code }) => code !== "single-thread" || device.value?.build !== "single");
  return [
    ...told.map(describeNotice),
    ...(failedPages.length > 0 ? [text.failedPages(failedPages.join(", "))] : []),
  ];
}

/** What a model runs at a level, which is not the same for every model. */
export function describeNoise(model: string, level: NoiseLevel): string {
  const kind = noiseKind(model, level);
  if (kind === "graded") return text.values.noise[level];
  const word = text.noiseKinds[kind];
  if (kind === "fixed" || (kind === "none" && level < 0)) return word;
  return `${level < 0 ? "−" : ""}${Math.abs(level)} · ${word}`;
}

/** A result, or only the settings that would make one. */
type Described = Pick<Result, "key"> & Partial<Result>;

/** These are named only where they tell results apart. */
const FURTHER = [
  "noise",
  "quality",
  "fit",
  "palette",
  "reader",
  "tta",
  "tile",
  "backend",
  "alpha",
  "edges",
  "frames",
  "metadata",
  "dpi",
  "codec",
] as const;
/** The model, the size and the format come first, and are always named. */
const MAIN_PARTS = 3;

/** The words for each setting, in one order for all results. One that does not apply has none. */
function partsOf({ key, facts }: Described): (string | undefined)[] {
  const own = optionsOf({ key });
  if (facts && ranAtOtherLevel(facts)) own.noise = facts.noise;
  if (own.width && own.height) own.fit ??= "inside";
  const words: Record<string, Record<string, string> | undefined> = text.values;
  const chain = [own.model].flat();
  const traits = chain.findLast((each) => typeof each !== "string") as ModelTraits | undefined;
  const model = chain.map((each) => (typeof each === "string" ? each : each.name)).join(" → ");
  const wordFor = (name: (typeof FURTHER)[number]) =>
    name === "noise" && typeof own.noise === "number"
      ? describeNoise(model, own.noise)
      : (words[name]?.[String(own[name])] ?? own[name]);
  return [
    model,
    own.scale && !own.reader ? `${own.scale}×` : facts && formatSize(facts),
    facts && describeFormat(facts.format),
    traits && (traits.order ?? "rgb").toUpperCase(),
    traits && `${text.ownModel.range}: ${traits.range ? `0–${traits.range}` : text.values.tile.auto}`,
    `${text.labels.strength}: ${formatPercent(own.strength ?? 1)}`,
    `${text.labels.colours}: ${text.values.colours[own.keepColours ? "source" : "model"]}`,
    own.start || own.end
      ? `${formatTime(own.start ?? 0)}–${own.end ? formatTime(own.end) : ""}`
      : own.codec && text.video.whole,
    ...FURTHER.map((name) =>
      own[name] === undefined ? undefined : `${text.labels[name]}: ${wordFor(name)}`,
    ),
  ];
}

/**
 * The words for a result, each with whether it tells the result from any of the `others`. Results that no word
 * tells apart, such as those of two models with one file name, are numbered.
 */
function compare(result: Result, others: readonly Described[]): { word: string; differs: boolean }[] {
  const [own, all] = [partsOf(result), others.map(partsOf)];
  const parts = own.flatMap((word, at) => {
    const differs = all.some((other) => other[at] !== word);
    return word && (differs || at < MAIN_PARTS) ? [{ word, differs }] : [];
  });
  const alike = others.filter((_, at) => all[at]!.join() === own.join());
  const number = alike.findIndex(({ id }) => id === result.id) + 1;
  return alike.length > 1 ? [...parts, { word: `#${number}`, differs: true }] : parts;
}

const joined = (parts: { word: string }[]) => parts.map(({ word }) => word).join(" · ");

/** Its model, size and format, and whatever else tells it from the `others` or from the present options. */
export const describeSettings = (result: Result, others: readonly Described[]) =>
  joined(compare(result, others));

/** Only what tells it from the `others`, for where there is little room. */
export function describeDifference(result: Result, others: readonly Described[]): string {
  const parts = compare(result, others);
  return joined(parts.filter(({ differs }) => differs)) || joined(parts);
}
