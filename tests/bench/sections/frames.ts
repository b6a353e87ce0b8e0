// Bare pixels in and out, with networks so small that what surrounds them counts.

import { readFileSync } from "node:fs";
import { testModel } from "../../support/data.ts";
import { need } from "../need.ts";
import { painting } from "../pictures.ts";
import { openUpscaler } from "../remote-upscaler.ts";
import type { Row } from "../report.ts";
import type { Section } from "../site.ts";
import { inTurns, median, ratio } from "../turns.ts";

const FRAMES_A_TURN = 5;

export const frames: Section = async ({ site, browsers, rounds }) => {
  const frameOf = async (width: number, height: number) => {
    const rgba = await painting(width, height).ensureAlpha().raw().toBuffer();
    return { url: await site.add(`${width}x${height}.rgba`, rgba), width, height };
  };
  const [whole, video] = [await frameOf(640, 480), await frameOf(640, 360)];
  const acnet = await site.add("acnet.onnx", readFileSync(need(testModel("custom/acnet_hdn0.onnx"))));
  const rows: Row[] = [];
  for (const browser of browsers) {
    await site.visit(browser, async (page) => {
      const contender = async (frame: typeof whole, model: string) => {
        // An upscaler keeps only its latest networks packed.
        const run = await (await openUpscaler(page)).frameRunner(frame, model);
        await run(FRAMES_A_TURN);
        return () => run(FRAMES_A_TURN);
      };
      const runs = await inTurns(rounds, {
        lite: await contender(whole, "lite"),
        nearest: await contender(whole, "nearest"),
        tiny: await contender(whole, "tiny"),
        ACNet: await contender(whole, acnet),
        "tiny at 640×360": await contender(video, "tiny"),
      });
      const waits = (turns: typeof runs.lite) => turns.map(({ wait }) => wait);
      for (const [model, turns] of Object.entries(runs)) {
        rows.push({
          browser,
          model,
          ms: median(waits(turns)),
          "frames a second": 1000 / median(waits(turns)),
          "times as fast as lite":
            turns === runs["tiny at 640×360"] ? "" : ratio(waits(runs.lite), waits(turns)),
          "% outside the network": median(turns.map(({ wait, infer }) => 100 * (1 - infer / wait))),
        });
      }
    });
  }
  return [{ title: "upscalePixels: the 640×480 painting at 2×", rows }];
};
