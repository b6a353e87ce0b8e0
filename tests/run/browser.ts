import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { JSONReport, JSONReportSuite } from "@playwright/test/reporter";
import { buildOfRelease } from "../support/release.ts";
import { scratchFolder } from "../support/scratch.ts";
import { installBrowsers } from "./install-browsers.ts";
import type { Stage, Tally } from "./tally.ts";

function count(tally: Tally, suite: JSONReportSuite): void {
  for (const inner of suite.suites ?? []) count(tally, inner);
  for (const spec of suite.specs) {
    for (const { status, projectName, annotations } of spec.tests) {
      const name = `${spec.file} › ${spec.title} (${projectName})`;
      const reason = annotations.find(({ type }) => type === "skip")?.description;
      if (status === "skipped") tally.skip(name, reason ?? "did not run");
      else if (status === "expected") tally.passed++;
      else tally.failures.push(name);
    }
  }
}

/** Options go to Playwright: `--project=firefox`, `--grep=...`. */
export const browserStage: Stage = async (tally, files, options) => {
  installBrowsers();
  // It takes both cores, which would starve the test beside the one that asks for it.
  if (files.length === 0) await buildOfRelease("ae2e80f");
  const report = join(scratchFolder(), "report.json");
  const { status } = spawnSync(
    "node_modules/.bin/playwright",
    ["test", "--config=tests/browser/playwright.config.ts", "--reporter=list,json", ...files, ...options],
    {
      stdio: "inherit",
      env: { ...process.env, PLAYWRIGHT_JSON_OUTPUT_FILE: report, KAKUDAI_TEST_RUN: String(process.pid) },
    },
  );
  const failuresBefore = tally.failures.length;
  const { suites }: JSONReport = JSON.parse(readFileSync(report, "utf8"));
  for (const suite of suites) count(tally, suite);
  if (status !== 0 && tally.failures.length === failuresBefore) tally.failures.push("tests/browser");
};
