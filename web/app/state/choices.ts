/** What can be picked on this device, and the job that the settings come to. */

import { computed, signal } from "@preact/signals";
import {
  fitsFormat,
  fitsVideo,
  type ModelName,
  type NoiseLevel,
  type OutputFormat,
  outputFormats,
  outputSize,
  type PictureInfo,
  resultFormat,
  type Size,
  type UpscaleOptions,
} from "kakudai";
import { device, hasWebGpu, isOnline } from "./device.ts";
import { asOption, ownModels } from "./own-model.ts";
import type { OwnModel } from "./own-model-store.ts";
import { type Listed, ranges, type Settings, settings, valuesOf } from "./settings.ts";

export type ModelChoice = ModelName | OwnModel["id"];

/** The first that is installed is the default. Those after lite are never that. */
const MODELS_BY_KIND: Record<Listed["kind"], ModelName[]> = {
  art: [
    "cunet",
    "lite",
    "tiny",
    "cugan",
    "upconv7-art",
    "realesr-video",
    "realesrgan-anime",
    "swin-art",
    "swin-art-scan",
  ],
  photo: ["realesr-general", "upconv7-photo", "lite", "realesrgan-photo", "swin-photo"],
  pixels: ["nearest"],
};

export const MANNERS: Record<ModelName, "faithful" | "inventive" | undefined> = {
  cunet: "faithful",
  "upconv7-art": "faithful",
  "upconv7-photo": "faithful",
  lite: "faithful",
  tiny: "faithful",
  "swin-art": "faithful",
  cugan: "inventive",
  "swin-art-scan": "inventive",
  "swin-photo": "inventive",
  "realesr-general": "inventive",
  "realesr-video": "inventive",
  "realesrgan-anime": "inventive",
  "realesrgan-photo": "inventive",
  nearest: undefined,
};

/** Those of the catalogue that denoise without enlarging. */
const CLEANERS: ModelName[] = ["cunet"];

export const infoOf = (name: ModelChoice) => device.value?.models.find((info) => info.name === name);
const isInstalled = (name: ModelName) =>
  ["nearest", "lite", "tiny"].includes(name) || infoOf(name)?.installed;

/** A picture, or a video's frame. */
export type Shape = Size & Partial<PictureInfo> & { isVideo?: boolean; isBook?: boolean };

/** Videos have a model of their own, which the panel shows while one is selected. */
export const isVideoSelected = signal(false);

function modelsFor(isVideo: boolean): ModelChoice[] {
  const { kind } = settings.value;
  const first: ModelName[] = isVideo && kind !== "pixels" ? ["tiny"] : [];
  const installed = new Set([...first, ...MODELS_BY_KIND[kind].filter(isInstalled)]);
  return [...installed, ...ownModels.value.map(({ id }) => id)];
}

export function modelFor(isVideo = false): ModelChoice {
  const offered = modelsFor(isVideo);
  return offered.find((name) => name === settings.value[isVideo ? "videoModel" : "model"]) ?? offered[0]!;
}

export const offeredModels = computed(() => modelsFor(isVideoSelected.value));

export const missingModels = computed(() =>
  device.value ? MODELS_BY_KIND[settings.value.kind].filter((name) => !isInstalled(name)) : [],
);

export const model = computed(() => modelFor(isVideoSelected.value));

function cleanersFor(chosen: ModelChoice): ModelChoice[] {
  const all = [...CLEANERS.filter(isInstalled), ...ownModels.value.map(({ id }) => id)];
  return all.filter((name) => name !== chosen && chosen !== "nearest");
}

/** One of the user's own may be. */
export const isInventive = computed(
  () => model.value !== "nearest" && MANNERS[model.value as ModelName] !== "faithful",
);

export const offeredCleaners = computed(() => cleanersFor(model.value));
export const cleanerFor = (chosen: ModelChoice) =>
  cleanersFor(chosen).find((name) => name === settings.value.cleaner);

/** The model whose noise levels count. */
export function denoiserFor(chosen: ModelChoice): ModelChoice {
  return CLEANERS.find((name) => name === cleanerFor(chosen)) ?? chosen;
}

export const ownModelInUse = computed(() => ownModels.value.find(({ id }) => id === model.value));

/** lite is in use only because the usual model for this kind of picture is not installed. */
export const isStandIn = computed(
  () => device.value && !isVideoSelected.value && model.value === "lite" && settings.value.model !== "lite",
);

export const isListUnsure = computed(() => device.value?.models.some(({ unsure }) => unsure) ?? false);

/** The noise levels of a model that can be had just now. */
export function levelsOf(name: ModelChoice): NoiseLevel[] {
  return infoOf(name)?.[isOnline.value ? "noiseLevels" : "keptNoiseLevels"] ?? [];
}

/** What automatic noise reduction comes to for a picture: its own level, or the nearest at hand. */
export function automaticLevel(wanted: NoiseLevel, chosen = model.value): NoiseLevel | undefined {
  return levelsOf(denoiserFor(chosen)).toSorted((a, b) => Math.abs(a - wanted) - Math.abs(b - wanted))[0];
}

/** Whether the model in use can do this. */
export function isPossible<Name extends keyof Listed>(
  name: Name,
  value: Listed[Name],
  chosen = model.value,
): boolean {
  if (
    !["noise", "tta", "tile", "backend", "alpha", "edges", "colours"].includes(name) ||
    value === valuesOf(name)[0]
  )
    return true;
  if (chosen === "nearest") return value === "drop" || value === "hard";
  const info = infoOf(chosen);
  if (name === "noise")
    return infoOf(denoiserFor(chosen))?.noiseLevels.some((level) => level === value) ?? false;
  if ((value === "webgpu" || value === "ort-webgpu") && !hasWebGpu.value) return false;
  return name !== "backend" || (info?.backends.some((backend) => backend === value) ?? true);
}

/** The setting, or its default while the model in use cannot do it. */
export function inEffect<Name extends keyof Listed>(name: Name, chosen = model.value): Listed[Name] {
  const value = (settings.value as Listed)[name];
  return isPossible(name, value, chosen) ? value : valuesOf(name)[0]!;
}

function sizeOptions(
  { scale, width, height, fit, reader }: Settings,
  isBook = false,
): Pick<UpscaleOptions, "scale" | "width" | "height" | "fit"> {
  if (isBook && reader) return readerSize(reader);
  if (!width && !height) return { scale };
  return {
    ...(width > 0 && { width: Math.round(width) || 1 }),
    ...(height > 0 && { height: Math.round(height) || 1 }),
    ...(width > 0 && height > 0 && fit !== "inside" && { fit }),
  };
}

/** What the quality setting does. The page offers it only for a format that is named. */
export const qualityOf = (format: Listed["format"]) =>
  format === "auto" || format === "same" ? "ignored" : outputFormats[format].quality;

/** `formatFor` turns the format into one that the library takes. */
export type JobOptions = Omit<UpscaleOptions, "format"> &
  Pick<Settings, "format"> &
  Partial<Pick<Settings, "reader">>;

function modelOption(chosen: ModelChoice) {
  const own = ownModels.value.find(({ id }) => id === chosen);
  return own ? asOption(own) : (chosen as ModelName);
}

/** An option at its default is left out, so that results that were made before it existed are still current. */
function lookOptions(chosen: ModelChoice) {
  const { strength, colours, palette } = settings.value;
  const keepColours =
    colours === "auto" ? MANNERS[chosen as ModelName] === "inventive" : colours === "source";
  return {
    ...(chosen !== "nearest" && strength < 100 && { strength: strength / 100 }),
    ...(chosen !== "nearest" && keepColours && { keepColours }),
    ...(palette !== "auto" && { palette }),
  };
}

const readerSize = (height: number) => ({ height, onlyEnlarge: true });

/** The options that the library takes. A book for an e-reader has its height in place of any other size. */
export function withoutReader(
  { reader, ...rest }: JobOptions,
  { isBook }: Pick<Shape, "isBook">,
): JobOptions {
  const { scale, width, fit, ...sizeless } = rest;
  return reader && isBook ? { ...sizeless, ...readerSize(reader) } : rest;
}

function networkOptions(chosen: ModelChoice) {
  const cleaner = cleanerFor(chosen);
  return {
    model: cleaner ? [cleaner, chosen].map(modelOption) : modelOption(chosen),
    ...sizeOptions(settings.value),
    noise: inEffect("noise", chosen),
    tta: inEffect("tta", chosen),
    tile: inEffect("tile", chosen),
    backend: inEffect("backend", chosen),
    ...lookOptions(chosen),
  };
}

/** The job that the settings come to. */
export const options = computed((): JobOptions => {
  const { format, quality, frames, metadata, unit, dpi, reader } = settings.value;
  const chosen = modelFor();
  return {
    ...networkOptions(chosen),
    alpha: inEffect("alpha", chosen),
    edges: inEffect("edges", chosen),
    format,
    ...(qualityOf(format) !== "ignored" && { quality }),
    frames,
    metadata,
    ...(unit !== "px" && { dpi }),
    ...(reader > 0 && { reader }),
  };
});

/** The same for a video, before its own edits. */
export const videoOptions = computed(() => {
  const chosen = modelFor(true);
  return { ...networkOptions(chosen), edges: inEffect("edges", chosen), metadata: settings.value.metadata };
});

export const optionsFor = (picture: Pick<Shape, "isVideo" | "isBook">): JobOptions =>
  picture.isVideo ? { ...videoOptions.value, format: "png" } : withoutReader(options.value, picture);

/** Equal for equal options, so that a result can tell whether it is still what the settings ask for. */
export const optionsKey = computed(() => JSON.stringify(options.value));

/** Only TIFF holds pages, so a document stays one. A book's pages and an animation would grow many times as PNG. */
export function formatFor(
  picture: Partial<PictureInfo>,
  { format, frames }: Pick<JobOptions, "format" | "frames">,
  isInBook = false,
): OutputFormat | "same" {
  if (picture.paged && frames === "all") return resultFormat(picture);
  if (format !== "auto") return format;
  return isInBook || (frames === "all" && (picture.frames ?? 1) > 1) ? "same" : "png";
}

/** Why the library would refuse the result's size, if it would. */
export function sizeProblem(
  picture: Shape,
  changes: Partial<Settings> = {},
): "scale" | "format" | "size" | undefined {
  const wanted = { ...settings.value, ...changes };
  if (scaleOf(picture, wanted) > ranges.scale.max) return "scale";
  const size = resultSize(picture, wanted);
  if (picture.isVideo) return fitsVideo(size) ? undefined : "size";
  const written = resultFormat(picture, { format: formatFor(picture, wanted), frames: wanted.frames });
  if (!fitsFormat(size, "png")) return "size";
  return fitsFormat(size, written) ? undefined : "format";
}

export function resultSize(picture: Shape, wanted = settings.value): Size {
  const dpi = wanted.unit === "px" ? {} : { dpi: wanted.dpi };
  return outputSize(picture, {
    ...sizeOptions(wanted, picture.isBook),
    ...dpi,
    format: formatFor(picture, wanted),
  });
}

export function scaleOf(picture: Shape, wanted = settings.value): number {
  const { width, height } = picture;
  const whole = outputSize(picture, {
    ...sizeOptions(wanted, picture.isBook),
    region: { x: 0, y: 0, width, height },
  });
  return Math.max(whole.width / width, whole.height / height);
}
