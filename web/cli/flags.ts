/** The flags of an upscaling run. The short ones take what waifu2x-ncnn-vulkan's take. */

import { type Command, InvalidArgumentError, Option } from "commander";
import {
  type Option as LibraryOption,
  type ModelTraits,
  modelTraits,
  type OutputFormat,
  outputFormats,
  type Rect,
  type UpscaleOptions,
  upscaleOptions,
} from "kakudai";
import { type VideoOptions, videoOptions } from "../lib/video/pipeline/options.ts";

type PassedOn = Omit<UpscaleOptions, "model" | "noise" | "signal" | "onProgress" | "onTile">;

export interface Flags extends PassedOn, Pick<VideoOptions, "codec" | "start" | "end" | "dropUnsupported"> {
  input?: string[];
  output?: string;
  model?: string[];
  /** realesrgan-ncnn-vulkan names its model here. */
  noise?: UpscaleOptions["noise"] | { model: string };
  modelRange?: ModelTraits["range"];
  modelOrder?: ModelTraits["order"];
  modelsUrl?: string;
  threads?: number;
  gpu?: number[];
  x?: boolean;
  skipExisting?: boolean;
  verbose?: boolean;
  json?: boolean;
}

/** What -f takes: the name of a format, or one of its endings. */
export const FORMATS = new Map<string, OutputFormat | "same">([
  ...upscaleOptions.format.choices.map((format) => [format, format] as const),
  ...Object.entries(outputFormats).flatMap(([format, { endings }]) =>
    endings.map((ending) => [ending, format as OutputFormat] as const),
  ),
]);

function refuse(reason: string): never {
  throw new InvalidArgumentError(reason);
}

export function parseNumber(text: string): number {
  return text.trim() !== "" && Number.isFinite(Number(text)) ? Number(text) : refuse("It must be a number.");
}

const parseNumbers = (text: string) => text.split(",").map(parseNumber);

/** Takes the first of a list with a size for each GPU. */
const parseTile = (text: string) => (text !== "auto" && parseNumbers(text)[0]) || "auto";

const parseFormat = (text: string) =>
  FORMATS.get(text.toLowerCase()) ?? refuse(`Choose from ${[...FORMATS.keys()].join(", ")}.`);

/** In load:proc:save, proc is the number of threads on a CPU, or a list of them. */
function parseThreads(text: string): number {
  const proc = /^\d+:([\d,]+):\d+$/.exec(text)?.[1] ?? text;
  return parseNumbers(proc).reduce((sum, count) => sum + count);
}

const parseNoise = (text: string) =>
  text === "auto" ? text : /^[a-z]|^\d+x/i.test(text) ? { model: text } : parseNumber(text);

/** realesrgan-ncnn-vulkan's default is "auto". */
const parseGpus = (text: string) => (text === "auto" ? [0] : parseNumbers(text));

function parseRegion(text: string): Rect {
  const [x, y, width, height, ...extra] = parseNumbers(text);
  if (height === undefined || extra.length > 0) refuse("It must be x,y,width,height.");
  return { x: x!, y: y!, width: width!, height };
}

/** Seconds, or minutes or hours before them with colons. */
const parseTime = (text: string) => text.split(":").reduce((sum, part) => 60 * sum + parseNumber(part), 0);

/** For the options whose flags take more than a listed word or a number. */
const PARSERS: Record<string, ((text: string, earlier?: string[]) => unknown) | undefined> = {
  model: (text, earlier = []) => [...earlier, text],
  noise: parseNoise,
  tile: parseTile,
  format: parseFormat,
  region: parseRegion,
  start: parseTime,
  end: parseTime,
};

/** The library checks the value, so a number out of range fails as it does there. */
function flagsOf([name, { flag, choices = [] }]: [string, LibraryOption<unknown>]): Option[] {
  if (!flag) return [];
  const long = `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
  if (!flag.argument) return [new Option(long, flag.help)];
  const option = new Option(`${flag.short ? `-${flag.short}, ` : ""}${long} <${flag.argument}>`, flag.help);
  const parser = PARSERS[name];
  if (parser) return [option.argParser(parser as (text: string) => unknown)];
  const words = choices.filter((choice) => typeof choice === "string");
  if (words.length > 0 && words.length === choices.length) return [option.choices(words)];
  return [option.argParser((text) => (words.includes(text) ? text : parseNumber(text)))];
}

export function addUpscaleFlags(command: Command): Command {
  command
    .option("-i, --input <path...>", "pictures, videos or folders; - is standard input")
    .option("-o, --output <path>", "a file or a folder; - is standard output");
  const traits = Object.entries(modelTraits).map(([name, option]) => [`model-${name}`, option]);
  const options = [...Object.entries({ ...upscaleOptions, ...videoOptions }), ...traits] as [
    string,
    LibraryOption<unknown>,
  ][];
  for (const option of options.flatMap(flagsOf)) command.addOption(option);
  return command
    .addOption(new Option("-x", "the same as --tta 8").implies({ tta: 8 }))
    .option("-j, --threads <count>", "a number (default: one a core), or load:proc:save", parseThreads)
    .option("-g, --gpu <id>", "-1 is the CPU, and 0 asks for the GPU", parseGpus)
    .option("--models-url <place>", "a folder or an address to take models from")
    .option("--skip-existing", "leave outputs that exist, to resume a batch")
    .option("-v, --verbose", "report each file")
    .option("--json", "print one line of JSON for each file");
}
