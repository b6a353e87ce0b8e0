/** One call of `upscale`: it checks a file's header, and joins the file's frames, a session and a new file. */

import { naming } from "../../api/errors.ts";
import { outputFormats } from "../../api/formats.ts";
import { checkFrames, checkOutput } from "../../api/limits.ts";
import type { UpscaleRequest } from "../../api/protocol.ts";
import { checkedFraming, type Framing, pixelAspectOf } from "../../api/sizes.ts";
import type { PixelResult, UpscaleResult } from "../../api/types.ts";
import { ColourAdapter } from "../codecs/colour.ts";
import type { Description } from "../codecs/input.ts";
import { gainMapDropped, Output } from "../codecs/output.ts";
import type { Model } from "../models/planner.ts";
import { defaultScale, describeRun } from "./describe-run.ts";
import { FileSink } from "./file-sink.ts";
import { fileSource, type SourceSpec } from "./file-sources.ts";
import { type LastPicture, treatmentFor } from "./last-picture.ts";
import { settingsFor, wantsGrey } from "./look.ts";
import type { JobMonitor } from "./monitor.ts";
import { ModelFailure, Session, type SessionTools } from "./session.ts";
import { chooseTarget } from "./target.ts";

/** Enough for the boxes in which a HEIC or AVIF file lists its pictures. */
const CONTAINER_HEADER_BYTES = 1 << 16;

export interface Tools extends SessionTools {
  lastPicture: LastPicture;
}

async function render(
  tools: Tools,
  { picture: file, settings: asked, wantsTiles }: UpscaleRequest,
  models: Model[],
  about: Description,
  monitor: JobMonitor,
): Promise<UpscaleResult | PixelResult> {
  const { core, lastPicture } = tools;
  const { info, summary } = about;
  const target = chooseTarget(about, asked);
  const settings = settingsFor(target, asked);
  const noise = settings.noise === "auto" ? info.noise : settings.noise;
  const isNearest = models.length > 0 && models.every((model) => model === "nearest");
  const written = file.size ? "rgba" : target.format;
  const sizes = { ...settings, scale: settings.scale ?? defaultScale(models), format: written } as const;
  // Each of a document's pages has a size of its own, which only decoding tells.
  const isCopied = ({ isLargeEnough }: Framing) =>
    isLargeEnough &&
    written === info.format &&
    !settings.region &&
    (info.frames === 1 || target.kind === "animation");
  const isSingle = models.length < 2 && typeof models[0] !== "object";
  const framingOf: SourceSpec["framingOf"] = ({ size, resolution }) => {
    const framing = checkedFraming({ ...size, pixelAspect: pixelAspectOf(resolution) }, sizes);
    if (!isCopied(framing)) checkOutput(framing.file, target.format);
    return framing;
  };
  const treatmentOf: SourceSpec["treatmentOf"] = ({ factor, isLargeEnough }) =>
    treatmentFor(settings, !isNearest && !isLargeEnough && (!isSingle || factor > 1 || noise >= 0));

  using session = new Session(tools, { models, settings, noise, wantsTiles }, monitor);
  const framing = framingOf(summary);
  if (isCopied(framing)) {
    await session.open(framing, false);
    const blob = new Blob([file.content], { type: outputFormats[target.format].mediaType });
    return {
      blob,
      format: target.format,
      ...summary.size,
      frames: info.frames,
      ...describeRun(core, session, monitor),
    };
  }

  const size = framing.file;
  checkFrames(target.kind === "picture" ? 1 : info.frames, size, target.kind);
  for (const notice of target.notices) monitor.notify(notice);
  if (core.declaresUnreadGainMap(file.content.subarray(0, CONTAINER_HEADER_BYTES)))
    monitor.notify(gainMapDropped());

  using output = await Output.open(core, written);
  const colour = new ColourAdapter(core, info.format, wantsGrey(settings) ? "grey" : written, () =>
    monitor.yield(),
  );
  const spec = {
    core,
    file,
    summary,
    settings,
    target,
    colour,
    lastPicture,
    monitor,
    framingOf,
    treatmentOf,
  };
  const sink = new FileSink(output, target, settings, isNearest, monitor);
  monitor.begin("decode");
  await session.run(fileSource(spec), sink);
  monitor.begin("encode");
  const content = output.finish();
  monitor.report("encode", 1);
  return {
    ...content,
    ...size,
    frames: sink.frames,
    ...describeRun(core, session, monitor),
  };
}

export async function upscaleFile(
  tools: Tools,
  request: UpscaleRequest,
  monitor: JobMonitor,
): Promise<UpscaleResult | PixelResult> {
  const { picture } = request;
  const about = await naming(picture.name, () => tools.lastPicture.describe(picture));
  monitor.chargeTo("load");
  const models = await tools.planner.resolve(request.models, monitor);
  return naming(picture.name, () => render(tools, request, models, about, monitor)).catch((thrown) => {
    throw thrown instanceof ModelFailure ? thrown.cause : thrown;
  });
}
