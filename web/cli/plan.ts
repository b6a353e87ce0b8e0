/** Gives each input an output of its own, before any work. */

import { basename, extname, join, resolve } from "node:path";
import type { OutputFormat } from "kakudai";
import { type Flags, FORMATS } from "./flags.ts";
import { destinationOf, type Input, identityOf, statusOf, walk } from "./inputs.ts";
import { UsageError } from "./terminal.ts";

export const STANDARD_STREAM = "-";

export interface Task extends Input {
  output: string;
  format: OutputFormat;
}

const PICTURE_EXTENSION = /\.(a?png|jpe?g|jfif|webp|avif|gif|bmp|tiff?|tga|psd|qoi|jxl|hei[cf]|p[bgnp]m)$/i;

export const looksLikePicture = (path: string) => PICTURE_EXTENSION.test(path);

const extensionOf = (path: string) => extname(path).slice(1).toLowerCase();

/** Some file systems tell neither case nor Unicode forms apart. */
const fold = (path: string) => path.normalize().toLowerCase();

/** a.png stays a.png, and an a.jpg beside it becomes a-jpg.png. */
function nameOutputs(inputs: Input[], format: OutputFormat): Map<Input, string> {
  const extension = format === "jpeg" ? "jpg" : format;
  const rank = ({ path }: Input) => Number(looksLikePicture(path)) + Number(extensionOf(path) === extension);
  const ranked = inputs.toSorted((a, b) => rank(b) - rank(a));
  const names = new Map<Input, string>();
  const taken = new Set<string>();
  const offer = (input: Input, suffix: string) => {
    const name = `${input.relativePath.replace(PICTURE_EXTENSION, "")}${suffix}.${extension}`;
    if (names.has(input) || taken.has(fold(name))) return;
    names.set(input, name);
    taken.add(fold(name));
  };
  for (const input of ranked) offer(input, "");
  for (const input of ranked) {
    if (looksLikePicture(input.path)) offer(input, `-${extensionOf(input.path)}`);
    for (let count = 2; !names.has(input); count++) offer(input, `-${count}`);
  }
  return names;
}

const namedInput = (path: string): Input => ({ path, relativePath: basename(path), found: false });

function planFolder(paths: string[], folder: string, format: OutputFormat = "png"): Task[] {
  if (paths.includes(STANDARD_STREAM))
    throw new UsageError("Standard input needs a file or - as its output.");
  if (folder === STANDARD_STREAM || statusOf(folder)?.isDirectory() === false) {
    throw new UsageError(`For several pictures the output must be a folder, and ${folder} is not one.`);
  }
  const inputs = paths.flatMap((path) =>
    statusOf(path)?.isDirectory()
      ? walk(path, paths.length > 1 ? basename(resolve(path)) : "", [identityOf(folder)])
      : namedInput(path),
  );
  if (inputs.length === 0) throw new UsageError(`There are no files in ${paths.join(", ")}.`);
  const names = nameOutputs(inputs, format);
  return inputs.map((input) => ({ ...input, output: join(folder, names.get(input)!), format }));
}

function planFile(path: string, output: string, chosenFormat: OutputFormat | undefined): Task {
  if (output === STANDARD_STREAM && process.stdout.isTTY) {
    throw new UsageError("Standard output is a terminal. Redirect it, or give -o a file.");
  }
  const isStream = output === STANDARD_STREAM || statusOf(output)?.isFile() === false;
  const format = FORMATS.get(extensionOf(output)) ?? chosenFormat ?? (isStream ? "png" : undefined);
  if (!format) {
    throw new UsageError(`${output} must end in .png, .jpg, .webp or .avif, or in a slash for a new folder.`);
  }
  return { ...namedInput(path), output, format };
}

function protectInputs(tasks: Task[]): void {
  const files = tasks.filter(({ path }) => path !== STANDARD_STREAM && statusOf(path)?.isFile());
  const inputs = new Map<string | undefined, string>(files.map(({ path }) => [identityOf(path), path]));
  for (const { output } of tasks) {
    const input = output !== STANDARD_STREAM && inputs.get(identityOf(destinationOf(output)));
    if (input)
      throw new UsageError(`Writing ${output} would overwrite the input ${input}. Choose another output.`);
  }
}

export function planTasks({ input: paths = [], output, format }: Flags): Task[] {
  const [first] = paths;
  if (!first || !output)
    throw new UsageError("Both -i and -o are needed. Run kakudai --help for the options.");
  const toFolder =
    paths.length > 1 ||
    /[/\\]$/.test(output) ||
    [first, output].some((path) => statusOf(path)?.isDirectory());
  const tasks = toFolder ? planFolder(paths, output, format) : [planFile(first, output, format)];
  protectInputs(tasks);
  return tasks;
}
