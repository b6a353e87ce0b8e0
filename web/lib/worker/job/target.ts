/** What kind of file a job makes of its input. */

import { type Content, outputFormats, resultFormat, wantedContent } from "../../api/formats.ts";
import type { Settings } from "../../api/settings.ts";
import type { Notice, OutputFormat } from "../../api/types.ts";
import type { Description } from "../codecs/input.ts";

export interface Target {
  format: OutputFormat;
  /** 0 for the format's default. */
  quality: number;
  kind: Content;
  /** How often an animation plays. 0 is for ever. */
  plays: number;
  notices: Notice[];
}

const LOSSLESS = 100;

function describeLoss(count: number, wanted: Content, format: OutputFormat): string {
  if (wanted === "picture") return "The file has several frames or pages. Only the first is used.";
  const parts = wanted === "pages" ? "pages" : "frames";
  const labels = Object.values(outputFormats).flatMap(({ label, holds }) => (holds === wanted ? label : []));
  const holders = labels
    .sort()
    .join(", ")
    .replace(/, (?!.*,)/, " or ");
  return `The file has ${count} ${parts}, and ${outputFormats[format].label} holds only the first. Save it as ${holders} to keep them.`;
}

export function chooseTarget({ info, summary }: Description, settings: Settings): Target {
  const wanted = wantedContent(info, settings);
  const format = resultFormat(info, settings);
  const kind = outputFormats[format].holds === wanted ? wanted : "picture";
  const staysLossless =
    settings.format === "same" &&
    format === info.format &&
    outputFormats[format].quality === "lossless-at-100" &&
    !summary.lossy;

  const notices: Notice[] = [];
  if (info.frames > 1 && kind === "picture") {
    notices.push({ code: "first-frame", message: describeLoss(info.frames, wanted, format) });
  }
  const quality = settings.quality ?? (staysLossless ? LOSSLESS : 0);
  return { format, quality, kind, plays: kind === "animation" ? summary.plays : 0, notices };
}
