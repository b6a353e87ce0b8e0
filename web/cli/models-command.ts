/** `kakudai models list|get|add|copy`. */

import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Command } from "commander";
import { noiseKind } from "kakudai";
import {
  addModels,
  copyModels,
  getModels,
  type InstalledModel,
  listModels,
  type ModelChoice,
  modelsFolder,
} from "kakudai/node";
import { parseNumber } from "./flags.ts";
import { BUILT_IN_MODELS } from "./model-flag.ts";
import { showStatus } from "./progress-bar.ts";
import { printLine, UsageError } from "./terminal.ts";

type Filter = Pick<ModelChoice, "scale" | "noise">;

/** Such as "-1 conservative, 0 none". It is empty where each level is what its number suggests. */
function unusualLevels({ name, networks }: InstalledModel): string {
  return [...new Set(networks.flatMap(({ noise }) => noise))]
    .map((level) => [level, noiseKind(name, level)] as const)
    .filter(([level, kind]) => kind !== "fixed" && kind !== (level < 0 ? "none" : "graded"))
    .map((pair) => pair.join(" "))
    .join(", ");
}

function list({ json }: { json?: boolean }): void {
  const models = listModels();
  if (json) {
    console.log(JSON.stringify({ folder: modelsFolder(), models }));
    return;
  }
  const row = (name: string, state: string, credit = "") =>
    console.log(`${name.padEnd(18)}${state.padEnd(19)}${credit}`.trimEnd());
  for (const model of models) {
    const { name, networks, credit } = model;
    const levels = unusualLevels(model);
    const count = networks.filter((network) => network.installed).length;
    row(name, count === 0 ? "not installed" : `${count} of ${networks.length} networks`, credit);
    if (levels) row("", "", `Noise levels: ${levels}`);
  }
  for (const name of BUILT_IN_MODELS) row(name, "built in");
  console.log(`\nModels are in ${modelsFolder()}. Install more with \`kakudai models get NAME\`.`);
}

async function add(source: string, signal: AbortSignal): Promise<void> {
  const { added, refused } = await addModels(source, signal);
  for (const path of refused)
    printLine(`kakudai: ${path} is damaged or of another release, and was left out`);
  if (added.length > 0) printLine(`Added ${added.length} files to ${modelsFolder()}.`);
  else
    printLine(`kakudai: ${source} holds no known model. A model of your own needs no adding: give it to -m.`);
  if (added.length === 0 || refused.length > 0) process.exitCode = 1;
}

const withFilter = (command: Command) =>
  command
    .argument("<name...>", "names from `kakudai models list`")
    .option("-s, --scale <factor>", "only the networks of this scale", parseNumber)
    .option("-n, --noise <level>", "only the networks for this noise level", parseNumber);

export function addModelsCommand(program: Command, signal: AbortSignal): void {
  const choose = (names: string[], filter: Filter): ModelChoice => ({
    ...filter,
    names,
    signal,
    onProgress: ({ path, bytes }) => showStatus(`${(bytes / 1e6).toFixed(1)} MB  ${path}`),
    onRetry({ path, reason, seconds }) {
      showStatus("");
      printLine(`${path}: ${reason}. Trying again in ${Math.ceil(seconds)} s.`);
    },
    onDownloaded({ path, verified }) {
      showStatus("");
      printLine(`Downloaded ${path}${verified ? "" : " (not verified: no SHA-256 is pinned for it)"}`);
    },
  });
  const models = program.command("models").description("list, install or copy models");
  models.command("list").description("show what is installed").option("--json", "print JSON").action(list);
  withFilter(models.command("get"))
    .description("download models, or repair damaged ones")
    .action(async (names: string[], filter: Filter) => {
      await getModels(choose(names, filter));
      printLine(`Installed in ${modelsFolder()}: ${names.join(", ")}`);
    });
  models
    .command("add")
    .description("install models from their makers' ZIP archive or its unpacked folder")
    .argument("<path>")
    .action((source: string) => add(source, signal));
  withFilter(models.command("copy"))
    .description("put models into a built site, for a static host")
    .option("--to <folder>", "the site", "dist")
    .action(async (names: string[], { to, ...filter }: Filter & { to: string }) => {
      if (!existsSync(to))
        throw new UsageError(`There is no folder ${to}. Build the site first, or give --to.`);
      await copyModels(choose(names, filter), to);
      printLine(`Copied to ${join(to, "models")}: ${names.join(", ")}`);
    });
}
