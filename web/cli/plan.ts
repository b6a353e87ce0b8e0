/** Gives each input an output of its own, before any work. */

import { fstatSync } from "node:fs";
import { basename, resolve } from "node:path";
import type { Upscaler } from "kakudai";
import { type Flags, FORMATS } from "./flags.ts";
import { destinationOf, type Input, identityOf, identityOfStatus, statusOf, walk, within } from "./inputs.ts";
import { sequenceIn, withArchiveKind } from "./kinds.ts";
import { extensionOf, type Format, formatFor, nameOutputs } from "./names.ts";
import { STANDARD_STREAM } from "./paths.ts";
import { UsageError } from "./terminal.ts";

export interface Task extends Input {
  output: string;
  /** Without one, the library takes a format that holds the frames or pages. */
  format: Format | undefined;
  /** Throws if writing to the output, as things are now, would overwrite an input. */
  protectInputs(): void;
}

type Planned = Omit<Task, "protectInputs">;

const namedInput = (path: string): Input => ({ path, relativePath: basename(path), found: false });

async function planFolder(
  paths: string[],
  folder: string,
  flags: Flags,
  upscaler: Upscaler,
  signal: AbortSignal,
): Promise<Planned[]> {
  if (paths.includes(STANDARD_STREAM))
    throw new UsageError("Standard input needs a file or - as its output.");
  if (folder === STANDARD_STREAM || statusOf(folder)?.isDirectory() === false) {
    throw new UsageError(`For several pictures the output must be a folder, and ${folder} is not one.`);
  }
  const listed = paths.flatMap((path) =>
    statusOf(path)?.isDirectory()
      ? walk(path, paths.length > 1 ? basename(resolve(path)) : "", [identityOf(destinationOf(folder))])
      : namedInput(path),
  );
  if (listed.length === 0) throw new UsageError(`There are no files in ${paths.join(", ")}.`);
  const keepsSequences = flags.frames !== "first" && (flags.format ?? "same") === "same";
  const formats = new Map<Input, Format>();
  for (const file of listed) {
    signal.throwIfAborted();
    const input = file.found ? file : await withArchiveKind(file);
    const sequence = keepsSequences ? await sequenceIn(input.path, upscaler, signal) : undefined;
    formats.set(input, formatFor(input, flags.format, sequence));
  }
  const names = nameOutputs(formats);
  return [...formats].map(([input, format]) => ({
    ...input,
    output: within(folder, names.get(input)!),
    format,
  }));
}

const ZIP_ENDING = /\.(cbz|zip)$/i;

function mayHoldArchive(output: string, { path, archive }: Input): boolean {
  // The other kinds are refused by name, which tells the user more than a complaint about the output would.
  if (archive !== "zip" && archive !== "epub") return true;
  return ZIP_ENDING.test(output) || [extensionOf(path), archive].includes(extensionOf(output));
}

async function planFile(path: string, output: string, chosenFormat: Format | undefined): Promise<Planned> {
  if (output === STANDARD_STREAM && process.stdout.isTTY) {
    throw new UsageError("Standard output is a terminal. Redirect it, or give -o a file.");
  }
  const input = await withArchiveKind(namedInput(path));
  const isStream = output === STANDARD_STREAM || statusOf(output)?.isFile() === false;
  const wrongEnding = (endings: string) =>
    new UsageError(`${output} must end in ${endings}, or in a slash for a new folder.`);
  if (input.archive) {
    if (!isStream && !mayHoldArchive(output, input))
      throw wrongEnding(input.archive === "epub" ? ".epub" : ".cbz or .zip");
    return { ...input, output, format: chosenFormat };
  }
  if (ZIP_ENDING.test(output) && !chosenFormat)
    throw new UsageError(`${output} needs a .cbz or .zip as its input.`);
  const format = FORMATS.get(extensionOf(output)) ?? chosenFormat;
  if (!format && !isStream) throw wrongEnding(".png, .jpg, .webp, .avif, .gif or .tif");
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

export async function planTasks(flags: Flags, upscaler: Upscaler, signal: AbortSignal): Promise<Task[]> {
  const { input: paths = [], output } = flags;
  const [first] = paths;
  if (!first || !output)
    throw new UsageError("Both -i and -o are needed. Run kakudai --help for the options.");
  const toFolder =
    paths.length > 1 ||
    /[/\\]$/.test(output) ||
    [first, output].some((path) => statusOf(path)?.isDirectory());
  const planned = toFolder
    ? await planFolder(paths, output, flags, upscaler, signal)
    : [await planFile(first, output, flags.format)];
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
