/** Records in the user's words. */

import { type ErrorCode, KakudaiError, type NoiseLevel, noiseKind } from "kakudai";
import type { ArchiveNotice } from "kakudai/archive";
import { device } from "../state/device.ts";
import { optionsOf, type Result } from "../state/records.ts";
import { formatSize } from "./format.ts";
import { text } from "./text.ts";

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

const FURTHER = [
  "noise",
  "quality",
  "fit",
  "tta",
  "tile",
  "backend",
  "alpha",
  "edges",
  "frames",
  "metadata",
  "dpi",
] as const;

/** Its model, size and format, and whatever else tells it from the `others` or from the present options. */
export function describeSettings(result: Result, others: readonly Pick<Result, "key">[]): string {
  const own = optionsOf(result);
  const words: Record<string, Record<string, string> | undefined> = text.values;
  const differs = (name: (typeof FURTHER)[number]) =>
    own[name] !== undefined && others.some((other) => optionsOf(other)[name] !== own[name]);
  const model = typeof own.model === "string" ? own.model : own.model.name;
  const wordFor = (name: (typeof FURTHER)[number]) =>
    name === "noise" && typeof own.noise === "number"
      ? describeNoise(model, own.noise)
      : (words[name]?.[String(own[name])] ?? own[name]);
  return [
    model,
    own.scale ? `${own.scale}×` : formatSize(result.facts),
    text.values.format[result.facts.format],
    ...FURTHER.filter(differs).map((name) => `${text.labels[name]}: ${wordFor(name)}`),
  ].join(" · ");
}
