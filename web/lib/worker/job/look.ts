/** What the options for a result's look come to in the core. */

import { outputFormats } from "../../api/formats.ts";
import type { Settings } from "../../api/settings.ts";
import type { Framing } from "../../api/sizes.ts";
import type { JobSpec } from "../core/core.ts";
import type { Target } from "./target.ts";

/** As the C++ enum `Indexing` numbers them. */
export const INDEXING = { none: 0, source: 1, grey16: 2 };

export const wantsGrey = ({ palette }: Settings) => palette === "grey" || palette === "grey16";

export const wrapsOf = (edges: Settings["edges"]) => ({
  across: edges === "wrap" || edges === "wrap-x",
  down: edges === "wrap" || edges === "wrap-y",
});

/** A lossy format would spend its bits on the dither of 16 greys, and keep neither it nor them. */
export function settingsFor({ format, quality }: Target, settings: Settings): Settings {
  const kind = outputFormats[format].quality;
  const isLossy = kind === "lossy" || (kind === "lossless-at-100" && quality < 100);
  return isLossy && settings.palette === "grey16" ? { ...settings, palette: "grey" } : settings;
}

export function lookOf(settings: Settings, runsNetworks: boolean, isNearest: boolean): JobSpec["look"] {
  const { strength, keepColours, palette, alpha } = settings;
  return {
    keepsColours: keepColours && runsNetworks,
    strength: runsNetworks || isNearest ? strength : 1,
    snapsToSource: palette === "source" && (runsNetworks || !isNearest || strength < 1),
    hasSixteenGreys: palette === "grey16",
    hasHardAlpha: alpha === "hard",
  };
}

/** Nearest neighbour makes no new colours, so it keeps a palette unasked, unless something else makes some. */
export function indexingOf(
  { palette, strength, alpha }: Settings,
  isNearest: boolean,
  { file, place }: Framing,
): number {
  if (palette === "source" || palette === "grey16") return INDEXING[palette];
  const isPadded = file.width !== place.width || file.height !== place.height;
  return isNearest && palette === "auto" && strength === 1 && alpha !== "hard" && !isPadded
    ? INDEXING.source
    : INDEXING.none;
}
