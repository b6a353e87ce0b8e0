import { existsSync, openAsBlob } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { basename, join, parse } from "node:path";
import { pathToFileURL } from "node:url";
import type { ModelName, UpscaleOptions, UserModel } from "kakudai";
import { listModels } from "kakudai/node";
import type { Flags } from "./flags.ts";
import { onDisk } from "./paths.ts";
import { describeError, UsageError } from "./terminal.ts";

interface ChosenModel {
  model: ModelName | UserModel;
  /** The folder of its weights, if -m names one. */
  folder?: URL;
  /** The scale to use, where the flags come from a program with another default. */
  scale?: number;
}

/** The library knows a Blob that it has seen, so a batch sends the model to the worker only once. */
async function readModelFile(path: string): Promise<Blob> {
  try {
    // A large file is not held in memory beside the network that is made of it.
    if ((await stat(onDisk(path))).isFile()) return await openAsBlob(onDisk(path));
    return new Blob([await readFile(onDisk(path))]);
  } catch (error) {
    throw new UsageError(`The model cannot be read: ${describeError(error).message}`);
  }
}

async function readNcnnPair(stem: string): Promise<UserModel> {
  const [param, bin] = [await readModelFile(`${stem}.param`), await readModelFile(`${stem}.bin`)];
  return { name: basename(stem), param, bin };
}

export const BUILT_IN_MODELS = ["lite", "tiny", "nearest"];

/** Understands -m: a model's name, its folder as its makers name it, or a user's own file. */
async function modelOf(flag: string): Promise<ChosenModel> {
  const known = listModels();
  const names = [...known.map(({ name }) => name), ...BUILT_IN_MODELS];
  if (names.includes(flag)) return { model: flag as ModelName };

  const { dir, name, base, ext } = parse(flag);
  const [byFolder, ...others] = known.filter(({ folder }) => basename(folder) === base);
  if (byFolder && others.length === 0)
    return { model: byFolder.name, folder: existsSync(flag) ? pathToFileURL(flag) : undefined };
  if (ext.toLowerCase() === ".onnx") return { model: { name: base, onnx: await readModelFile(flag) } };
  if (/^\.(pth?|ckpt|safetensors)$/i.test(ext))
    return { model: { name: base, checkpoint: await readModelFile(flag) } };
  if (ext === ".param" || ext === ".bin") return { model: await readNcnnPair(join(dir, name)) };
  throw new UsageError(
    `"${flag}" is not a model. Choose from ${names.join(", ")}, or give a .pth, .safetensors, .onnx or .param file.`,
  );
}

const VIDEO = "realesr-animevideov3";
const REALESRGAN_NAMES = new Map<string, ModelName>([
  [VIDEO, "realesr-video"],
  ["realesrgan-x4plus", "realesrgan-photo"],
  ["realesrgan-x4plus-anime", "realesrgan-anime"],
]);

/** Understands realesrgan-ncnn-vulkan's -n, with its -m for a folder and its default scale. */
async function realesrganModelOf(
  name: string,
  { model: folders, scale, width, height }: Flags,
): Promise<ChosenModel> {
  const implied = width || height ? undefined : (scale ?? 4);
  const stem = join(folders?.at(-1) ?? "models", name === VIDEO ? `${name}-x${implied}` : name);
  const model = existsSync(`${stem}.param`) ? await readNcnnPair(stem) : REALESRGAN_NAMES.get(name);
  if (model) return { model, scale: implied };
  const known = [...REALESRGAN_NAMES.keys()].join(", ");
  throw new UsageError(`-n takes a noise level or one of ${known}, and there is no ${stem}.param.`);
}

/** Several make a chain. */
export async function chooseModels(
  flags: Flags,
): Promise<Omit<ChosenModel, "model"> & Pick<UpscaleOptions, "model">> {
  const { noise, model = [], modelRange: range, modelOrder: order } = flags;
  const chosen = await Promise.all(
    typeof noise === "object" ? [realesrganModelOf(noise.model, flags)] : model.map(modelOf),
  );
  if ((range || order) && chosen.every(({ model }) => typeof model === "string"))
    throw new UsageError("--model-range and --model-order are for a model of your own.");
  const chain = chosen.map(({ model }) => (typeof model === "object" ? { ...model, range, order } : model));
  return {
    model: chain.length > 0 ? chain : undefined,
    folder: chosen.find(({ folder }) => folder)?.folder,
    scale: chosen[0]?.scale,
  };
}
