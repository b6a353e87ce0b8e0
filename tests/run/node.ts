import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "../support/scratch.ts";
import { installBrowsers } from "./install-browsers.ts";
import { projectFiles } from "./lint.ts";
import type { Stage } from "./tally.ts";

/** Runs the node:test files below `folders`. Options go to Node: `--test-name-pattern=...`. */
function nodeTests(...folders: string[]): Stage {
  return async (tally, files, options) => {
    const all = projectFiles(folders).filter((file) => file.endsWith(".test.ts"));
    const report = join(scratchFolder(), "report");
    const { status } = spawnSync(
      process.execPath,
      [
        ...["--import=tsx", "--test", "--test-concurrency=2", "--test-timeout=1800000", ...options],
        ...["--test-reporter=spec", "--test-reporter-destination=stdout"],
        ...["--test-reporter=./tests/run/node-reporter.mjs", `--test-reporter-destination=${report}`],
        ...(files.length > 0 ? files : all),
      ],
      { stdio: "inherit" },
    );
    const failuresBefore = tally.failures.length;
    for (const line of readFileSync(report, "utf8").split("\n").filter(Boolean)) {
      const { name, passed, skip } = JSON.parse(line);
      if (skip) tally.skip(name, String(skip));
      else if (passed) tally.passed++;
      else tally.failures.push(name);
    }
    if (status !== 0 && tally.failures.length === failuresBefore) tally.failures.push(folders.join());
  };
}

export const nodeStage = nodeTests("tests/node", "tests/released");

export const modulesStage = nodeTests("tests/modules");

/** Files that take under ten seconds or so each. */
const QUICK = [
  "backends",
  "builds",
  "download-size",
  "embedded-models",
  "layers",
  "library-api",
  "library-exceptions",
  "library-plan",
  "library-tiles",

  "options",
  "picture-formats",
  "picture-metadata",
  "released",
  "serve",
].map((name) => `tests/node/${name}.test.ts`);

export const quickStage: Stage = (tally, _files, options) =>
  nodeStage(tally, [...QUICK, "tests/released/ae2e80f/library.test.ts"], options);

export const packageStage: Stage = (...args) => {
  installBrowsers();
  return nodeTests("tests/package")(...args);
};
