/** The figures in words, for the chart and for the text to copy. */

import type { Size } from "kakudai";
import { TOLERANCE } from "./check.ts";
import { area } from "./picture.ts";
import { BACKENDS, type Backend, type ModelResult, NAMES, type Outcome, SCALE } from "./results.ts";
import type { Survey } from "./survey.ts";

const rounded = (value: number) => String(Number(value.toPrecision(3)));
const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export const megabytes = (bytes: number) => `${(bytes / 1e6).toFixed(bytes < 1e7 ? 1 : 0)} MB`;

export function deviceFacts({ threads, build, adapter }: Survey): [name: string, value: string][] {
  const software = adapter?.isSoftware ? " (software: it runs on the CPU, so its times are not a GPU's)" : "";
  return [
    ["Browser", navigator.userAgent],
    ["Threads", `${threads}${crossOriginIsolated ? "" : " (the page is not cross-origin isolated)"}`],
    ["Build", build],
    ["Adapter", adapter ? adapter.name + software : "None"],
  ];
}

export function backendLabel(backend: Backend, { adapter }: Survey): string {
  return NAMES[backend] + (backend !== "engine" && adapter?.isSoftware ? " (software)" : "");
}

export function describeJob({ size, noise }: ModelResult): string {
  return size ? `${size.width}×${size.height} at ${SCALE}×, noise ${noise}` : "";
}

export function describeOutcome(outcome: Outcome, backend: Backend, size: Size | undefined): string {
  switch (outcome.kind) {
    case "timed": {
      const { milliseconds, jobs, difference } = outcome;
      const check =
        backend === "engine" ? "the same bytes each time" : `${counted(difference, "level")} from the CPU`;
      const speed = rounded(area(size!) / milliseconds);
      return `${speed} kpx/s, ${rounded(milliseconds)} ms (${counted(jobs, "job")}); ${check}`;
    }
    case "wrong":
      return `Wrong: ${counted(outcome.difference, "level")} from the CPU's result, with ${TOLERANCE[backend]} allowed.`;
    case "fell-back":
      return `Not run on the GPU: ${outcome.reason}`;
    case "failed":
      return `Failed: ${outcome.reason}`;
    case "skipped":
      return `Skipped: ${outcome.reason}`;
  }
}

export const LEGEND =
  "Times are medians of whole jobs after a warm-up. kpx/s is thousands of input pixels a second.";

export function report(survey: Survey, results: ModelResult[], ending: string): string {
  const linesOf = (result: ModelResult) => [
    "",
    [result.model, describeJob(result)].filter(Boolean).join(", "),
    ...BACKENDS.flatMap((backend) => {
      const outcome = result.outcomes[backend];
      return outcome
        ? `  ${backendLabel(backend, survey)}: ${describeOutcome(outcome, backend, result.size)}`
        : [];
    }),
  ];
  const facts = deviceFacts(survey).map(([name, value]) => `${name}: ${value}`);
  return ["Kakudai benchmark", ...facts, ...results.flatMap(linesOf), "", LEGEND, ending].join("\n");
}
