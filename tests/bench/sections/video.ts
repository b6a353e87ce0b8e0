// A pan of 640×360 at 2×, from file to file.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { runCommand } from "../../support/command.ts";
import { testData } from "../../support/data.ts";
import { ffmpeg } from "../../support/outside-programs.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { withUpscaler } from "../../support/upscaler.ts";
import { panClip, rawFrames } from "../../support/videos.ts";
import { need, Skip } from "../need.ts";
import type { Row } from "../report.ts";
import type { Bench, Section } from "../site.ts";
import { inTurns, median, ratio } from "../turns.ts";

const FRAMES = 96;
/** For lite, which takes longer. */
const FEWER_FRAMES = 36;
/** The command's own default. */
const ENCODER = "-c:v libx264 -preset veryfast -crf 16 -pix_fmt yuv420p";

const runFfmpeg = (args: string) => ffmpeg.run(["-v", "error", "-y", ...args.split(" ")]);

async function kakudai(args: string): Promise<void> {
  const { status, stderr } = await runCommand(`${args} -j 2`);
  if (status !== 0) throw new Error(stderr);
}

const timed = (work: () => unknown) => async () => {
  const start = performance.now();
  await work();
  return performance.now() - start;
};

interface Clips {
  pan: string;
  ones: string;
  threes: string;
}

async function inCommand({ pan, ones, threes }: Clips, rounds: number): Promise<Row> {
  const folder = scratchFolder();
  const [frames, result] = [rawFrames(pan), join(folder, "out.mp4")];
  const runs = await withUpscaler({ threads: 2 }, (upscaler) =>
    inTurns(rounds, {
      video: timed(() => kakudai(`-i ${pan} -o ${result}`)),
      byHand: timed(async () => {
        const [small, large] = [scratchFolder(), scratchFolder()];
        runFfmpeg(`-i ${pan} ${small}/%05d.png`);
        await kakudai(`-i ${small} -o ${large} -m tiny -n 1`);
        runFfmpeg(`-r 24 -i ${large}/%05d.png ${ENCODER} ${folder}/by-hand.mp4`);
      }),
      // With the frames in memory and no encoder, all that is left beside the network is our own work.
      async outside() {
        const { timings } = await upscaler.upscaleFrames(frames, () => undefined);
        return timings.total - timings.infer;
      },
      ones: timed(() => kakudai(`-i ${ones} -o ${result} -m lite`)),
      threes: timed(() => kakudai(`-i ${threes} -o ${result} -m lite`)),
    }),
  );
  return {
    where: "the command",
    "frames a second": (1000 * FRAMES) / median(runs.video),
    "times as fast as by hand": ratio(runs.byHand, runs.video),
    "% outside the network and codecs": 100 * ratio(runs.outside, runs.video),
    "threes ÷ ones": ratio(runs.threes, runs.ones),
  };
}

async function inBrowsers({ site, browsers }: Bench, clips: Clips, rounds: number): Promise<Row[]> {
  for (const [name, path] of Object.entries(clips)) await site.add(`${name}.mp4`, readFileSync(path));
  const rows: Row[] = [];
  for (const browser of browsers) {
    await site.visit(browser, async (page) => {
      const job = (name: keyof Clips, model: string) => () =>
        page.evaluate(
          async ([name, model]) => {
            const [library, video] = await Promise.all(
              ["kakudai", "video"].map((entry) => import(`/lib/${entry}.js`)),
            );
            globalThis.upscaler ??= await library.createUpscaler({ threads: 2 });
            const file = await (await fetch(`${name}.mp4`)).blob();
            const start = performance.now();
            await video.upscaleVideo(upscaler, file, new WritableStream(), { model });
            return performance.now() - start;
          },
          [name, model],
        );
      const runs = await inTurns(rounds, {
        video: job("pan", "tiny"),
        ones: job("ones", "lite"),
        threes: job("threes", "lite"),
      });
      rows.push({
        where: browser,
        "frames a second": (1000 * FRAMES) / median(runs.video),
        "times as fast as by hand": "",
        "% outside the network and codecs": "",
        "threes ÷ ones": ratio(runs.threes, runs.ones),
      });
    });
  }
  return rows;
}

export const video: Section = async (bench) => {
  if (ffmpeg.skip) throw new Skip(ffmpeg.skip);
  const pictures = need(testData("pictures/bench"));
  const clips = {
    pan: panClip(pictures, "640x360", FRAMES),
    ones: panClip(pictures, "640x360", FEWER_FRAMES),
    threes: panClip(pictures, "640x360", FEWER_FRAMES, 3),
  };
  const rounds = Math.min(bench.rounds, 3);
  const rows = [await inCommand(clips, rounds), ...(await inBrowsers(bench, clips, rounds))];
  return [{ title: "Video: 640×360 at 2× to H.264, on 2 threads", rows }];
};
