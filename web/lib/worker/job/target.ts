/** What kind of file a job makes of its input. */

import { outputFormats } from "../../api/limits.ts";
import type { Settings } from "../../api/settings.ts";
import type { Notice, OutputFormat } from "../../api/types.ts";
import type { Description } from "../codecs/input.ts";

export interface Target {
  format: OutputFormat;
  /** 0 for the format's default. */
  quality: number;
  kind: "picture" | "animation" | "pages";
  /** How often an animation plays. 0 is for ever. */
  plays: number;
  notices: Notice[];
}

const LOSSLESS = 100;

function sameFormat(format: string, kind: Target["kind"]): OutputFormat {
  if (kind === "pages") return "tiff";
  if (format === "avif" && kind === "animation") return "webp";
  if (format in outputFormats) return format as OutputFormat;
  return format === "heic" ? "jpeg" : "png";
}

function describeLoss(count: number, wanted: Target["kind"], format: OutputFormat): string {
  if (wanted === "picture") return "The file has several frames or pages. Only the first is used.";
  const [parts, holders] = wanted === "pages" ? ["pages", "TIFF"] : ["frames", "GIF, PNG or WebP"];
  return `The file has ${count} ${parts}, and ${outputFormats[format].label} holds only the first. Save it as ${holders} to keep them.`;
}

export function chooseTarget({ info, summary }: Description, settings: Settings): Target {
  const several = info.paged ? "pages" : "animation";
  const wanted = settings.frames === "all" && info.frames > 1 ? several : "picture";
  const named = wanted === "pages" ? settings.formatOfPages : settings.format;
  const format = named === "same" ? sameFormat(info.format, wanted) : named;
  const kind = outputFormats[format].holds === wanted ? wanted : "picture";
  const staysLossless = named === "same" && info.format === "webp" && !summary.lossy;

  const notices: Notice[] = [];
  if (info.frames > 1 && kind === "picture") {
    notices.push({ code: "first-frame", message: describeLoss(info.frames, wanted, format) });
  }
  const quality = settings.quality ?? (staysLossless ? LOSSLESS : 0);
  return { format, quality, kind, plays: kind === "animation" ? summary.plays : 0, notices };
}
