/** The one list of a job's options. Their types and checks, the command's flags and the page's menus come from it. */

import { catalogue } from "./catalogue.ts";
import { type OutputFormat, outputFormats } from "./formats.ts";
import { MAX_CHAIN, MAX_SCALE } from "./limits.ts";
import {
  between,
  callback,
  either,
  isBytes,
  isObject,
  oneOf,
  rule,
  trueOrFalse,
  whole,
} from "./option-rules.ts";
import type { ModelName, NoiseLevel, Progress, Rect, Tile, UserModel } from "./values.ts";

export const NOISE_LEVELS = [-1, 0, 1, 2, 3] as const satisfies NoiseLevel[];
export const BACKENDS = ["engine", "webgpu", "ort-wasm", "ort-webgpu"] as const;
/** The core takes a value's index here as its enum `Kept`, so the orders must agree. */
export const METADATA = ["none", "keep", "keep-with-location"] as const;
const MAX_TILE = 4096;
const OUTPUT_FORMATS = Object.keys(outputFormats) as OutputFormat[];

/** The fields of a user's model that describe its input. Their flags start with `model-`. */
export const modelTraits = {
  range: {
    ...oneOf(1, 255),
    flag: { argument: "white", help: "1 or 255: what your own model takes for white" },
  },
  order: {
    ...oneOf("rgb", "bgr"),
    flag: { argument: "order", help: "the order of your own model's colours" },
  },
};

/** The fields of a user's model that hold its files. */
export function modelFileKeys(model: object): string[] {
  const single = ["onnx", "checkpoint"].find((key) => key in model);
  return single ? [single] : ["param", "bin"];
}

function isUserModel(value: unknown): boolean {
  return (
    isObject(value) &&
    modelFileKeys(value).every((key) => isBytes(value[key])) &&
    Object.entries(modelTraits).every(
      ([name, { accepts }]) => value[name] === undefined || accepts(value[name]),
    )
  );
}

function isRect(value: unknown): boolean {
  return (
    isObject(value) &&
    [value.x, value.y].every(whole(0).accepts) &&
    [value.width, value.height].every(whole(1).accepts)
  );
}

const oneModel = either(
  oneOf<ModelName>(...catalogue.map((model) => model.name), "nearest"),
  rule<UserModel>(
    "{ onnx }, { checkpoint } or { param, bin } with the files' contents, and perhaps a range of 1 or 255 and an order of rgb or bgr",
    isUserModel,
  ),
);

const chain = rule<readonly (ModelName | UserModel)[]>(
  `an array of 1 to ${MAX_CHAIN} of those`,
  (value) =>
    Array.isArray(value) && whole(1, MAX_CHAIN).accepts(value.length) && [...value].every(oneModel.accepts),
);

export const upscaleOptions = {
  model: {
    ...either(oneModel, chain),
    flag: {
      short: "m",
      argument: "model",
      help: "a name from `kakudai models list`, or a .pth, .safetensors, .onnx or .param file; repeat it for a chain",
    },
  },
  noise: {
    ...oneOf<"auto" | NoiseLevel>("auto", ...NOISE_LEVELS),
    default: "auto" as const,
    flag: {
      short: "n",
      argument: "level",
      help: "auto (default), or -1 (none, but see `kakudai models list`) to 3; or a model as realesrgan-ncnn-vulkan names it",
    },
  },
  scale: {
    ...between(1, MAX_SCALE),
    flag: { short: "s", argument: "factor", help: `1 to ${MAX_SCALE} (default 2)` },
  },
  width: { ...whole(1), flag: { argument: "pixels", help: "fit inside this width instead" } },
  height: { ...whole(1), flag: { argument: "pixels", help: "fit inside this height instead" } },
  fit: {
    ...oneOf("inside", "cover", "pad"),
    default: "inside" as const,
    flag: { argument: "mode", help: "with width and height: cover and pad give exactly that size" },
  },
  onlyEnlarge: {
    ...trueOrFalse,
    default: false,
    flag: { help: "leave a picture that is large enough as it is" },
  },
  strength: {
    ...between(0, 1),
    default: 1,
    flag: { argument: "share", help: "from 0, which is plain resampling, to 1 (default)" },
  },
  keepColours: { ...trueOrFalse, default: false, flag: { help: "keep the source's broad colours" } },
  palette: {
    ...oneOf("auto", "grey", "grey16", "source"),
    default: "auto" as const,
    flag: { argument: "colours", help: "the colours that the result may have" },
  },
  tta: {
    ...oneOf(1, 2, 4, 8),
    default: 1 as const,
    flag: { argument: "count", help: "average 1 (default), 2, 4 or 8 flips and turns" },
  },
  tile: {
    ...either(
      rule<"auto">('"auto"', (value) => value === "auto"),
      whole(1, MAX_TILE),
    ),
    default: "auto" as const,
    choices: ["auto", 64, 128, 256, 512] as const,
    flag: { short: "t", argument: "pixels", help: "the side of a tile; 0 or auto (default) chooses" },
  },
  edges: {
    ...oneOf("extend", "wrap", "wrap-x", "wrap-y"),
    default: "extend" as const,
    flag: { argument: "mode", help: "wrap suits repeating textures" },
  },
  alpha: {
    ...oneOf("network", "bicubic", "hard", "separate", "drop"),
    default: "network" as const,
    flag: { argument: "mode", help: "how to enlarge transparency; separate takes it for data" },
  },
  backend: {
    ...oneOf("auto", ...BACKENDS),
    default: "auto" as const,
    flag: { argument: "name", help: "what runs the network" },
  },
  format: {
    ...oneOf<OutputFormat | "same">(...OUTPUT_FORMATS, "same"),
    default: "png" as const,
    flag: {
      short: "f",
      argument: "format",
      help: `${OUTPUT_FORMATS.join(", ")} or same, unless OUT's extension tells (default png; tiff for pages)`,
    },
  },
  quality: { ...whole(1, 100), flag: { argument: "percent", help: "1 to 100; at 100 WebP is lossless" } },
  frames: {
    ...oneOf("all", "first"),
    default: "all" as const,
    flag: {
      argument: "which",
      help: "all (default) or the first of an animation's frames or a TIFF's pages",
    },
  },
  metadata: {
    ...oneOf(...METADATA),
    default: "none" as const,
    flag: { argument: "which", help: "keep carries over the date, camera and copyright" },
  },
  dpi: { ...between(1, 65_535), flag: { argument: "number", help: "the print resolution to write" } },
  /** The part to upscale, in upright input pixels. */
  region: {
    ...rule<Rect>("{ x, y, width, height } in whole pixels, and not empty", isRect),
    flag: { argument: "x,y,width,height", help: "upscale only this part" },
  },
  signal: rule<AbortSignal>("an AbortSignal", (value) => value instanceof AbortSignal),
  onProgress: callback<Progress>(),
  onTile: callback<Tile>(),
};
