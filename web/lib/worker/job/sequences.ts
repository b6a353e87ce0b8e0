/** Files with several frames or pages. Each is decoded twice, so that damage shows before the long work. */

import type { Input } from "../codecs/input.ts";
import type { Picture } from "../core/core.ts";
import { delaysIn } from "./delays.ts";
import {
  jobSpecOf,
  type Recipe,
  renderPicture,
  runJob,
  type Stage,
  startOutput,
  tileColours,
} from "./render.ts";

/** Decoding and writing a frame in which nothing changed, against enlarging a whole one. */
const LEAST_WORK = 0.02;

type Visit = (picture: Picture, index: number, milliseconds: number) => void | Promise<void>;

async function forEachFrame({ monitor, request, colour }: Stage, input: Input, visit: Visit): Promise<void> {
  for (let index = 0; index < input.info.frames; index++) {
    monitor.chargeTo("decode");
    const { raster, milliseconds } = input.next();
    const { picture, notices } = await colour.toPicture(raster);
    for (const notice of notices) monitor.notify(notice);
    try {
      if (request.settings.alpha === "drop") picture.dropAlpha();
      await visit(picture, index, milliseconds);
    } finally {
      picture.delete();
    }
    await monitor.yield();
  }
}

/** Gives where each frame's share of the whole work starts, and then 1. */
async function weigh(
  stage: Stage,
  input: Input,
  workOf: (picture: Picture, milliseconds: number) => number,
): Promise<number[]> {
  const sums = [0];
  await forEachFrame(stage, input, (picture, index, milliseconds) => {
    sums.push(sums[index]! + workOf(picture, milliseconds));
    stage.monitor.report("decode", (index + 1) / input.info.frames);
  });
  return sums.map((sum) => sum / sums.at(-1)!);
}

export async function renderAnimation(
  stage: Stage,
  input: Input,
  recipeFor: (keyFrame: Picture) => Promise<Recipe>,
): Promise<void> {
  const { core, output, monitor, target } = stage;
  const owned: { delete(): void }[] = [];
  const own = <T extends { delete(): void }>(made: T) => owned[owned.push(made) - 1] as T;
  try {
    const survey = own(new core.Survey());
    const sourceDelays: number[] = [];
    const starts = await weigh(stage, input, (picture, milliseconds) => {
      sourceDelays.push(milliseconds);
      return survey.add(picture) + LEAST_WORK;
    });
    const delays = delaysIn(target.format, sourceDelays);
    target.frames = delays.filter((delay) => delay !== undefined).length;
    const keyFrame = own(survey.keyFrame());
    const recipe = await recipeFor(keyFrame);
    const animation = own(new core.Animation(keyFrame, jobSpecOf(stage, recipe)));
    const showsTiles = await tileColours(stage, keyFrame);
    startOutput(stage, keyFrame, recipe, { frames: target.frames, plays: input.summary.plays });
    await forEachFrame(stage, input, async (picture, index) => {
      const milliseconds = delays[index];
      if (milliseconds === undefined) return;
      const [start, share] = [starts[index]!, starts[index + 1]! - starts[index]!];
      animation.show(picture);
      for (let job = animation.nextJob(); job; job = animation.nextJob()) {
        monitor.startPart(start + share * animation.shareDone(), share * animation.shareOfJob());
        await runJob(job, stage, recipe, index === 0 && animation.jobIsWhole() ? showsTiles : undefined);
      }
      monitor.chargeTo("encode");
      animation.writeChanged(output.startFrame(animation.changed(), milliseconds));
      output.drain();
      monitor.startPart(0, 1);
      monitor.report("infer", starts[index + 1]!);
    });
  } finally {
    for (const made of owned.reverse()) made.delete();
  }
}

/** `check` throws for a page that cannot be made, and gives the pixels of one that can. */
export async function renderPages(
  stage: Stage,
  input: Input,
  check: (page: Picture) => number,
  recipeFor: (page: Picture) => Promise<Recipe>,
): Promise<void> {
  const starts = await weigh(stage, input, check);
  await forEachFrame(stage, input, async (page, index) => {
    const recipe = await recipeFor(page);
    stage.monitor.startPart(starts[index]!, starts[index + 1]! - starts[index]!);
    await renderPicture(stage, page, recipe, index === 0);
  });
}
