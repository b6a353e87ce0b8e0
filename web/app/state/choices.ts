/** What can be picked on this device, and the job that the settings come to. */

import { computed } from "@preact/signals";
import { fitsFormat, type ModelName, outputSize, type Size, type UpscaleOptions } from "kakudai";
import { device, hasWebGpu } from "./device.ts";
import { asOption, ownModels } from "./own-model.ts";
import type { OwnModel } from "./own-model-store.ts";
import { type Listed, ranges, type Settings, settings, valuesOf } from "./settings.ts";

export type ModelChoice = ModelName | OwnModel["id"];

/** The first that is installed is the default. Those after lite are never that. */
const MODELS_BY_KIND: Record<Listed["kind"], ModelName[]> = {
  art: [
    "cunet",
    "lite",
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

const infoOf = (name: ModelChoice) => device.value?.models.find((info) => info.name === name);
const isInstalled = (name: ModelName) => name === "nearest" || name === "lite" || infoOf(name)?.installed;

export const offeredModels = computed((): ModelChoice[] => {
  const installed = MODELS_BY_KIND[settings.value.kind].filter(isInstalled);
  return [...installed, ...ownModels.value.map(({ id }) => id)];
});

export const missingModels = computed(() =>
  device.value ? MODELS_BY_KIND[settings.value.kind].filter((name) => !isInstalled(name)) : [],
);

export const model = computed(
  () => offeredModels.value.find((name) => name === settings.value.model) ?? offeredModels.value[0]!,
);

export const ownModelInUse = computed(() => ownModels.value.find(({ id }) => id === model.value));

/** lite is in use only because the usual model for this kind of picture is not installed. */
export const isStandIn = computed(
  () => device.value && model.value === "lite" && settings.value.model !== "lite",
);

/** Whether the model in use can do this. */
export function isPossible<Name extends keyof Listed>(name: Name, value: Listed[Name]): boolean {
  if (name === "kind" || name === "format" || value === valuesOf(name)[0]) return true;
  if (model.value === "nearest") return value === "drop";
  const info = infoOf(model.value);
  if (name === "noise") return info?.noiseLevels.some((level) => level === value) ?? false;
  if ((value === "webgpu" || value === "ort-webgpu") && !hasWebGpu.value) return false;
  return name !== "backend" || (info?.backends.some((backend) => backend === value) ?? true);
}

/** The setting, or its default while the model in use cannot do it. */
export function inEffect<Name extends keyof Listed>(name: Name): Listed[Name] {
  const value = (settings.value as Listed)[name];
  return isPossible(name, value) ? value : valuesOf(name)[0]!;
}

function sizeOptions({ scale, width, height }: Settings): UpscaleOptions {
  if (!width && !height) return { scale };
  return { ...(width > 0 && { width }), ...(height > 0 && { height }) };
}

export const options = computed((): UpscaleOptions => {
  const { format, quality } = settings.value;
  return {
    model: ownModelInUse.value ? asOption(ownModelInUse.value) : (model.value as ModelName),
    ...sizeOptions(settings.value),
    noise: inEffect("noise"),
    tta: inEffect("tta"),
    tile: inEffect("tile"),
    backend: inEffect("backend"),
    alpha: inEffect("alpha"),
    edges: inEffect("edges"),
    format,
    ...(format !== "png" && { quality }),
  };
});

/** Equal for equal options, so that a result can tell whether it is still what the settings ask for. */
export const optionsKey = computed(() => JSON.stringify(options.value));

/** The size of the result, or undefined where the library would refuse it. */
export function resultSize(picture: Size, changes: Partial<Settings> = {}): Size | undefined {
  const wanted = { ...settings.value, ...changes };
  const size = outputSize(picture, sizeOptions(wanted));
  const scale = Math.max(size.width / picture.width, size.height / picture.height);
  return scale <= ranges.scale.max && fitsFormat(size, wanted.format) ? size : undefined;
}

export function scaleOf(picture: Size): number {
  return (resultSize(picture, { format: "png" }) ?? picture).width / picture.width;
}
