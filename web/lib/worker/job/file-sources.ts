/** A picture file's frames, as a session's source. */

import type { PictureFile } from "../../api/protocol.ts";
import type { Settings } from "../../api/settings.ts";
import type { Framing } from "../../api/sizes.ts";
import type { ColourAdapter } from "../codecs/colour.ts";
import { Input } from "../codecs/input.ts";
import type { Core, Picture, PictureSummary } from "../core/core.ts";
import { delaysIn } from "./delays.ts";
import type { Frame, FrameSource } from "./frames.ts";
import { type LastPicture, type Treatment, treat } from "./last-picture.ts";
import type { JobMonitor } from "./monitor.ts";
import type { Target } from "./target.ts";

/** A file, and what a call's settings mean for its pictures. */
export interface SourceSpec {
  core: Core;
  file: PictureFile;
  summary: PictureSummary;
  settings: Settings;
  target: Target;
  colour: ColourAdapter;
  lastPicture: LastPicture;
  monitor: JobMonitor;
  /** Throws for a picture that the settings cannot be met for. */
  framingOf(picture: Pick<PictureSummary, "size" | "resolution">): Framing;
  treatmentOf(framing: Framing): Treatment;
}

/** Decoding and writing a frame in which nothing changed, against enlarging a whole one. */
const LEAST_WORK = 0.02;

async function* still(spec: SourceSpec): FrameSource {
  const { file, settings, colour, lastPicture, monitor } = spec;
  const framing = spec.framingOf(spec.summary);
  const { picture, notices } = await lastPicture.open(file, settings, spec.treatmentOf(framing), colour);
  for (const notice of notices) monitor.notify(notice);
  yield { picture, framing, milliseconds: 0, work: { start: 0, share: 1 } };
}

/** Each picture is freed when the next is asked for. */
async function* decodeAll({ settings, colour, monitor }: SourceSpec, input: Input) {
  for (let index = 0; index < input.info.frames; index++) {
    monitor.chargeTo("decode");
    const { raster, milliseconds } = input.next();
    const adapted = await colour.toPicture(raster);
    using picture = adapted.picture;
    for (const notice of adapted.notices) monitor.notify(notice);
    if (settings.alpha === "drop") picture.dropAlpha();
    yield { picture, milliseconds, index };
    await monitor.yield();
  }
}

/** Decodes every frame once before the long work, so that damage shows at once, and gives each one's share of that work. */
async function survey(
  spec: SourceSpec,
  input: Input,
  workOf: (picture: Picture, milliseconds: number) => number,
): Promise<Frame["work"][]> {
  const sums = [0];
  for await (const { picture, milliseconds, index } of decodeAll(spec, input)) {
    sums.push(sums[index]! + workOf(picture, milliseconds));
    spec.monitor.report("decode", (index + 1) / input.info.frames);
  }
  const starts = sums.map((sum) => sum / sums.at(-1)!);
  return starts.slice(1).map((end, index) => ({ start: starts[index]!, share: end - starts[index]! }));
}

async function* animation(spec: SourceSpec): FrameSource {
  const { core, file, target } = spec;
  const framing = spec.framingOf(spec.summary);
  using input = await Input.open(core, file);
  using changes = new core.Survey();
  const sourceDelays: number[] = [];
  const work = await survey(spec, input, (picture, milliseconds) => {
    sourceDelays.push(milliseconds);
    return changes.add(picture) + LEAST_WORK;
  });
  const delays = delaysIn(target.format, sourceDelays);
  using keyFrame = changes.keyFrame();
  for await (const { picture, index } of decodeAll(spec, input)) {
    const milliseconds = delays[index];
    if (milliseconds !== undefined) yield { picture, framing, milliseconds, keyFrame, work: work[index]! };
  }
}

async function* pages(spec: SourceSpec): FrameSource {
  const framingOf = (page: Picture) =>
    spec.framingOf({ size: page.layout().size, resolution: page.metadata().resolution });
  using input = await Input.open(spec.core, spec.file);
  const work = await survey(spec, input, (page) => {
    const { width, height } = framingOf(page).file;
    return width * height;
  });
  for await (const { picture, index } of decodeAll(spec, input)) {
    const framing = framingOf(picture);
    treat(spec.core, picture, spec.treatmentOf(framing));
    yield { picture, framing, milliseconds: 0, work: work[index]! };
  }
}

export const fileSource = (spec: SourceSpec): FrameSource =>
  ({ picture: still, animation, pages })[spec.target.kind](spec);
