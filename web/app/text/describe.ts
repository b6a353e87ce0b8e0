/** Records in the user's words. */

import { type ErrorCode, KakudaiError, type Notice } from "kakudai";
import { device } from "../state/device.ts";
import { optionsOf, type Result } from "../state/records.ts";
import { formatSize } from "./format.ts";
import { text } from "./text.ts";

export const codeOf = (failure: unknown): ErrorCode =>
  failure instanceof KakudaiError ? failure.code : "internal";

/** The library's English has the particulars; the translations say what the notice is about. */
export const describeNotice = ({ code, message }: Notice) => text.notices?.[code] ?? message;

/** The page has its own note on one thread, before any job. */
export function noticesOf({ notices, failedPages }: Result): string[] {
  const told = notices.filter(({ code }) => code !== "single-thread" || device.value?.build !== "single");
  return [
    ...told.map(describeNotice),
    ...(failedPages.length > 0 ? [text.failedPages(failedPages.join(", "))] : []),
  ];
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
  return [
    typeof own.model === "string" ? own.model : own.model.name,
    own.scale ? `${own.scale}×` : formatSize(result.facts),
    text.values.format[result.facts.format],
    ...FURTHER.filter(differs).map(
      (name) => `${text.labels[name]}: ${words[name]?.[String(own[name])] ?? own[name]}`,
    ),
  ].join(" · ");
}
