/** One call of `upscale`: it checks a file's header, and joins the file's frames, a session and a new file. */

import { naming } from "../../api/errors.ts";
import { checkFrames, checkOutput } from "../../api/limits.ts";
import type { UpscaleRequest } from "../../api/protocol.ts";
import { checkedFraming, pixelAspectOf } from "../../api/sizes.ts";
import type { PixelResult, UpscaleResult } from "../../api/types.ts";
import { ColourAdapter } from "../codecs/colour.ts";
import type { Description } from "../codecs/input.ts";
import { gainMapDropped, Output } from "../codecs/output.ts";
import type { Model } from "../models/planner.ts";
import { defaultScale, describeRun } from "./describe-run.ts";
import { FileSink } from "./file-sink.ts";
import { fileSource, type SourceSpec } from "./file-sources.ts";
import { type LastPicture, treatmentFor } from "./last-picture.ts";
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
  { picture: file, settings, wantsTiles }: UpscaleRequest,
  model: Model,
  about: Description,
  monitor: JobMonitor,
): Promise<UpscaleResult | PixelResult> {
  const { core, lastPicture } = tools;
  const { info, summary } = about;
  const noise = settings.noise === "auto" ? info.noise : settings.noise;
  const target = chooseTarget(about, settings);
  const written = file.size ? "rgba" : target.format;
  const sizes = { ...settings, scale: settings.scale ?? defaultScale(model), format: written } as const;
  const framingOf: SourceSpec["framingOf"] = ({ size, resolution }) => {
    const framing = checkedFraming({ ...size, pixelAspect: pixelAspectOf(resolution) }, sizes);
    checkOutput(framing.file, target.format);
    return framing;
  };
  const treatmentOf: SourceSpec["treatmentOf"] = ({ factor }) =>
    treatmentFor(settings, typeof model === "object" || (model !== "nearest" && (factor > 1 || noise >= 0)));

  const size = framingOf(summary).file;
  checkFrames(target.kind === "picture" ? 1 : info.frames, size, target.kind);
  for (const notice of target.notices) monitor.notify(notice);
  if (core.declaresUnreadGainMap(file.content.subarray(0, CONTAINER_HEADER_BYTES)))
    monitor.notify(gainMapDropped());

  using output = await Output.open(core, written);
  using session = new Session(tools, { model, settings, noise, wantsTiles }, monitor);
  const colour = new ColourAdapter(core, info.format, written, () => monitor.yield());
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
  const sink = new FileSink(output, target, settings, monitor);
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
  const model = await tools.planner.resolve(request.model, monitor);
  return naming(picture.name, () => render(tools, request, model, about, monitor)).catch((thrown) => {
    throw thrown instanceof ModelFailure ? thrown.cause : thrown;
  });
}
