/** Gives each input an output of its own, before any work. */

import { fstatSync } from "node:fs";
import { basename, resolve } from "node:path";
import { formatOfName, outputFormats, resultFormat, type UpscaleOptions, type Upscaler } from "kakudai";
import { isContainer } from "../lib/video/pipeline/options.ts";
import { type Flags, FORMATS } from "./flags.ts";
import { destinationOf, type Input, identityOf, identityOfStatus, statusOf, walk, within } from "./inputs.ts";
import { pictureTypeOf, withArchiveKind, withVideoKind } from "./kinds.ts";
import { extensionOf, nameOutputs, newEndingOf, newVideoEndingOf } from "./names.ts";
import { STANDARD_STREAM } from "./paths.ts";
import { UsageError } from "./terminal.ts";

export interface Task extends Input {
  output: string;
  /** Without one, the library takes a format that holds the frames or pages. */
  format: UpscaleOptions["format"];
  /** Throws if writing to the output, as things are now, would overwrite an input. */
  protectInputs(): void;
}

type Assignment = Omit<Task, "protectInputs">;

const namedInput = (path: string): Input => ({ path, relativePath: basename(path), found: false });

async function tasksIntoFolder(
  paths: string[],
  folder: string,
  flags: Flags,
  upscaler: Upscaler,
  signal: AbortSignal,
): Promise<Assignment[]> {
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
  const formats = new Map<Input, UpscaleOptions["format"]>();
  const endings = new Map<Input, string | undefined>();
  for (const file of listed) {
    signal.throwIfAborted();
    const input = withVideoKind(file.found ? file : await withArchiveKind(file));
    if (input.video) {
      formats.set(input, undefined);
      endings.set(input, newVideoEndingOf(input.path, input.video));
      continue;
    }
    const picture = input.archive ? undefined : await pictureTypeOf(input.path, flags, upscaler, signal);
    // A pipe's pages cannot be seen in advance, so the library is held to the format that the name promises.
    formats.set(input, flags.format ?? (picture && resultFormat(picture, flags)));
    endings.set(input, picture && newEndingOf(input.path, picture, flags));
  }
  const names = nameOutputs(endings);
  return [...formats].map(([input, format]) => ({
    ...input,
    output: within(folder, names.get(input)!),
    format,
  }));
}

const isNamedZip = (path: string) => formatOfName(path) === "zip";
const PICTURE_ENDINGS = Object.values(outputFormats).map(({ endings }) => `.${endings[0]}`);

function mayHoldArchive(output: string, { path, archive }: Input): boolean {
  // The other kinds are refused by name, which tells the user more than a complaint about the output would.
  if (archive !== "zip" && archive !== "epub") return true;
  return isNamedZip(output) || [extensionOf(path), archive].includes(extensionOf(output));
}

async function taskIntoFile(
  path: string,
  output: string,
  chosenFormat: UpscaleOptions["format"],
): Promise<Assignment> {
  if (output === STANDARD_STREAM && process.stdout.isTTY) {
    throw new UsageError("Standard output is a terminal. Redirect it, or give -o a file.");
  }
  const input = withVideoKind(await withArchiveKind(namedInput(path)));
  const isStream = output === STANDARD_STREAM || statusOf(output)?.isFile() === false;
  const wrongEnding = (endings: string) =>
    new UsageError(`${output} must end in ${endings}, or in a slash for a new folder.`);
  if (input.video) {
    if (!isStream && !isContainer(formatOfName(output))) throw wrongEnding(".mp4, .mov, .webm or .mkv");
    return { ...input, output, format: undefined };
  }
  if (input.archive) {
    if (!isStream && !mayHoldArchive(output, input))
      throw wrongEnding(input.archive === "epub" ? ".epub" : ".cbz or .zip");
    return { ...input, output, format: chosenFormat };
  }
  if (isNamedZip(output) && !chosenFormat)
    throw new UsageError(`${output} needs a .cbz or .zip as its input.`);
  const format = FORMATS.get(extensionOf(output)) ?? chosenFormat;
  if (!format && !isStream) throw wrongEnding(`one of ${PICTURE_ENDINGS.join(", ")}`);
  return { ...input, output, format };
}

function identifyInputs(tasks: Assignment[]): Map<string | undefined, string> {
  const statuses = tasks.map(
    ({ path }) => [path === STANDARD_STREAM ? fstatSync(0, { bigint: true }) : statusOf(path), path] as const,
  );
  return new Map(
    statuses.flatMap(([status, path]) => (status?.isFile() ? [[identityOfStatus(status), path]] : [])),
  );
}

export async function listTasks(flags: Flags, upscaler: Upscaler, signal: AbortSignal): Promise<Task[]> {
  const { input: paths = [], output } = flags;
  const [first] = paths;
  if (!first || !output)
    throw new UsageError("Both -i and -o are needed. Run kakudai --help for the options.");
  const toFolder =
    paths.length > 1 ||
    /[/\\]$/.test(output) ||
    [first, output].some((path) => statusOf(path)?.isDirectory());
  const assignments = toFolder
    ? await tasksIntoFolder(paths, output, flags, upscaler, signal)
    : [await taskIntoFile(first, output, flags.format)];
  const inputs = identifyInputs(assignments);
  const tasks = assignments.map((task) => ({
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
