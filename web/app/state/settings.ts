/** What the user has picked, kept from one visit to the next. choices.ts turns it into a job's options. */

import { signal } from "@preact/signals";
import { upscaleOptions as table } from "kakudai";

const STORAGE_KEY = "kakudai.settings";
const VERSION = 1;

const listed = {
  kind: ["art", "photo", "pixels"],
  noise: table.noise.choices,
  format: ["auto", ...table.format.choices],
  tta: table.tta.choices,
  tile: table.tile.choices,
  backend: table.backend.choices,
  alpha: table.alpha.choices,
  edges: table.edges.choices,
  colours: ["auto", "source", "model"],
  palette: table.palette.choices,
  fit: table.fit.choices,
  frames: ["all", "first"],
  metadata: table.metadata.choices,
  unit: ["px", "cm", "in"],
  names: ["marked", "kept"],
  codec: ["auto", "h264", "hevc", "vp9", "av1"],
} as const;

/**
 * A width, height or thread count of 0 is left to the library. Sizes are in pixels, whatever unit shows them,
 * and keep their fractions, so that a size on paper is the same at every resolution.
 */
export const ranges = {
  scale: table.scale.range,
  width: { min: 0, max: 1_000_000, whole: false },
  height: { min: 0, max: 1_000_000, whole: false },
  quality: table.quality.range,
  dpi: { min: 1, max: 9600, whole: true },
  /** In percent. */
  strength: { min: 0, max: 100, whole: true },
  /** The height of the e-reader that books are made for, or 0. */
  reader: { min: 0, max: 10_000, whole: true },
  threads: { min: 0, max: 64, whole: true },
};

export type Listed = { -readonly [Name in keyof typeof listed]: (typeof listed)[Name][number] };
export type Ranged = Record<keyof typeof ranges, number>;
export interface Settings extends Listed, Ranged {
  /** Where this model is not on offer, the best one for the kind of picture is used. */
  model: string;
  /** Likewise, with tiny for the best. */
  videoModel: string;
  /** A model that runs before either, where it is on offer. */
  cleaner: string;
}

/** The first is the default. */
export function valuesOf<Name extends keyof Listed>(name: Name): readonly Listed[Name][] {
  return (listed as { [Each in keyof Listed]: readonly Listed[Each][] })[name];
}

const defaults: Settings = {
  kind: "art",
  model: "",
  videoModel: "",
  cleaner: "",
  strength: 100,
  colours: "auto",
  palette: table.palette.default,
  reader: 0,
  codec: "auto",
  noise: table.noise.default,
  scale: 2,
  width: 0,
  height: 0,
  format: "auto",
  quality: 90,
  tta: table.tta.default,
  tile: table.tile.default,
  threads: 0,
  backend: table.backend.default,
  alpha: table.alpha.default,
  edges: table.edges.default,
  fit: table.fit.default,
  frames: "all",
  metadata: table.metadata.default,
  unit: "px",
  dpi: 300,
  names: "marked",
};

function isValid(name: string, value: unknown): boolean {
  if (Object.hasOwn(listed, name)) return listed[name as keyof Listed].some((each) => each === value);
  if (!Object.hasOwn(ranges, name))
    return ["model", "videoModel", "cleaner"].includes(name) && typeof value === "string";
  const { min, max, whole } = ranges[name as keyof Ranged];
  return typeof value === "number" && value >= min && value <= max && (!whole || Number.isInteger(value));
}

function load(): Settings {
  try {
    const stored = JSON.parse(localStorage.getItem(STORAGE_KEY) ?? "{}");
    if (stored.version !== VERSION) return defaults;
    // Before there was an automatic format, every change stored PNG, whether the user had chosen it or not.
    if (stored.format === "png" && !stored.hasAutomaticFormat) stored.format = "auto";
    const valid = Object.entries(stored).filter(([name, value]) => isValid(name, value));
    return { ...defaults, ...Object.fromEntries(valid) };
  } catch {
    return defaults;
  }
}

export const settings = signal(load());

export function change(changes: Partial<Settings>): void {
  settings.value = { ...settings.value, ...changes };
  try {
    // Another tab may have stored changes of its own.
    localStorage.setItem(
      STORAGE_KEY,
      JSON.stringify({ version: VERSION, hasAutomaticFormat: true, ...load(), ...changes }),
    );
  } catch {
    // Storage is blocked or full: the settings last for this visit.
  }
}
