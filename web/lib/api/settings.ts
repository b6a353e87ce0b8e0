/** Checks the options at run time, as a caller may have no type checker, and fills in the defaults. */

import { badOption } from "./errors.ts";
import { isObject, type Option, rule, show, trueOrFalse, whole } from "./option-rules.ts";
import { upscaleOptions } from "./options.ts";
import type { UpscaleOptions, UpscalerOptions } from "./types.ts";

type Table = typeof upscaleOptions;
/** The default format depends on the picture, so `resultFormat` fills that one in. */
type Defaulted = Exclude<
  { [Name in keyof Table]: Table[Name] extends { default: unknown } ? Name : never }[keyof Table],
  "format"
>;

/** The options that can be sent to the worker as they are. */
export type Settings = Required<Pick<UpscaleOptions, Defaulted>> &
  Omit<UpscaleOptions, Defaulted | "model" | "signal" | "onProgress" | "onTile">;

const address = rule("a string or a URL", (value) => typeof value === "string" || value instanceof URL);

const upscalerOptions: Record<keyof UpscalerOptions, Option<unknown>> = {
  threads: whole(1),
  modelsUrl: address,
  libraryUrl: address,
  gpu: trueOrFalse,
  unstable: rule("an object", isObject),
};

function check(options: unknown, table: Record<string, Option<unknown>>): void {
  if (!isObject(options)) throw badOption(`The options must be an object, not ${show(options)}.`);
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(table, name)) {
      throw badOption(`There is no option "${name}". The options are ${Object.keys(table).join(", ")}.`);
    }
    const { expected, accepts } = table[name]!;
    if (value !== undefined && !accepts(value)) {
      throw badOption(`The option "${name}" must be ${expected}, not ${show(value)}.`);
    }
  }
}

export function checkUpscalerOptions(options: UpscalerOptions): void {
  check(options, upscalerOptions);
}

export function settingsOf(options: UpscaleOptions): Settings {
  check(options, upscaleOptions);
  const { model, signal, onProgress, onTile, region, ...plain } = options;
  if (plain.scale !== undefined && (plain.width ?? plain.height) !== undefined) {
    throw badOption('Give either "scale", or "width" and "height", but not both.');
  }
  if (plain.fit !== undefined && plain.fit !== "inside" && !(plain.width && plain.height)) {
    throw badOption(`The fit "${plain.fit}" needs both "width" and "height".`);
  }
  const defaults = Object.entries<Option<unknown>>(upscaleOptions).map(([name, option]) => [
    name,
    option.default,
  ]);
  return {
    ...Object.fromEntries([...defaults, ...Object.entries(plain)].filter(([, value]) => value !== undefined)),
    format: plain.format,
    // Field by field, as it may be a DOMRect or change while the job waits.
    region: region && { x: region.x, y: region.y, width: region.width, height: region.height },
  };
}
