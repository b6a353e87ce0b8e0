/** Gives each input an output of its own, before any work. */

import { fstatSync } from "node:fs";
import { basename, resolve } from "node:path";
import { type Flags, FORMATS } from "./flags.ts";
import { destinationOf, type Input, identityOf, identityOfStatus, statusOf, walk, within } from "./inputs.ts";
import { extensionOf, type Format, formatFor, isArchive, nameOutputs } from "./names.ts";
import { UsageError } from "./terminal.ts";

export const STANDARD_STREAM = "-";

export interface Task extends Input {
  output: string;
  format: Format;
  /** Throws if writing to the output, as things are now, would overwrite an input. */
  protectInputs(): void;
}

type Planned = Omit<Task, "protectInputs">;

const namedInput = (path: string): Input => ({ path, relativePath: basename(path), found: false });

function planFolder(paths: string[], folder: string, flags: Flags): Planned[] {
  if (paths.includes(STANDARD_STREAM))
    throw new UsageError("Standard input needs a file or - as its output.");
  if (folder === STANDARD_STREAM || statusOf(folder)?.isDirectory() === false) {
    throw new UsageError(`For several pictures the output must be a folder, and ${folder} is not one.`);
  }
  const inputs = paths.flatMap((path) =>
    statusOf(path)?.isDirectory()
      ? walk(path, paths.length > 1 ? basename(resolve(path)) : "", [identityOf(destinationOf(folder))])
      : namedInput(path),
  );
  if (inputs.length === 0) throw new UsageError(`There are no files in ${paths.join(", ")}.`);
  const formats = new Map(inputs.map((input) => [input, formatFor(input, flags)]));
  const names = nameOutputs(formats);
  return inputs.map((input) => ({
    ...input,
    output: within(folder, names.get(input)!),
    format: formats.get(input)!,
  }));
}

function planFile(path: string, output: string, chosenFormat: Format | undefined): Planned {
  if (output === STANDARD_STREAM && process.stdout.isTTY) {
    throw new UsageError("Standard output is a terminal. Redirect it, or give -o a file.");
  }
  const input = namedInput(path);
  if (!isArchive(input) && isArchive(namedInput(output)) && !chosenFormat)
    throw new UsageError(`${output} needs a .cbz or .zip as its input.`);
  const isStream = output === STANDARD_STREAM || statusOf(output)?.isFile() === false;
  const forArchive = isStream || isArchive(namedInput(output)) ? (chosenFormat ?? "same") : undefined;
  const format = isArchive(input)
    ? forArchive
    : (FORMATS.get(extensionOf(output)) ?? chosenFormat ?? (isStream ? "png" : undefined));
  if (!format) {
    const endings = isArchive(input) ? ".cbz or .zip" : ".png, .jpg, .webp, .avif, .gif or .tif";
    throw new UsageError(`${output} must end in ${endings}, or in a slash for a new folder.`);
  }
  return { ...input, output, format };
}

function identifyInputs(tasks: Planned[]): Map<string | undefined, string> {
  const statuses = tasks.map(
    ({ path }) => [path === STANDARD_STREAM ? fstatSync(0, { bigint: true }) : statusOf(path), path] as const,
  );
  return new Map(
    statuses.flatMap(([status, path]) => (status?.isFile() ? [[identityOfStatus(status), path]] : [])),
  );
}

export function planTasks(flags: Flags): Task[] {
  const { input: paths = [], output } = flags;
  const [first] = paths;
  if (!first || !output)
    throw new UsageError("Both -i and -o are needed. Run kakudai --help for the options.");
  const toFolder =
    paths.length > 1 ||
    /[/\\]$/.test(output) ||
    [first, output].some((path) => statusOf(path)?.isDirectory());
  const planned = toFolder ? planFolder(paths, output, flags) : [planFile(first, output, flags.format)];
  const inputs = identifyInputs(planned);
  const tasks = planned.map((task) => ({
    ...task,
    protectInputs() {
      const input = task.output !== STANDARD_STREAM && inputs.get(identityOf(destinationOf(task.output)));
      if (input)
        throw new UsageError(
          `Writing ${task.output} would overwrite the input ${input}. Choose another output.`,
        );
    },
  }));
  for (const task of tasks) task.protectInputs();
  return tasks;
}
