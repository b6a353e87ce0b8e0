import { setTimeout } from "node:timers/promises";
import type { Page } from "@playwright/test";
import { cunetJob, painting } from "../pictures.ts";
import { type JobOptions, openUpscaler } from "../remote-upscaler.ts";
import type { Section } from "../site.ts";
import { inTurns, median, ratio } from "../turns.ts";

/** The share of one core that the whole of Chromium uses while nothing is asked of it. */
async function idleShare(page: Page): Promise<number> {
  const session = await page.context().browser()!.newBrowserCDPSession();
  const seconds = async () =>
    (await session.send("SystemInfo.getProcessInfo")).processInfo.reduce(
      (sum, { cpuTime }) => sum + cpuTime,
      0,
    );
  await setTimeout(2000);
  const before = await seconds();
  await setTimeout(3000);
  return ((await seconds()) - before) / 3;
}

export const pools: Section = ({ site, rounds }) =>
  site.visit("chromium", async (page) => {
    const url = await site.add("small.png", painting(160, 160));
    const jobs: JobOptions[] = [
      { model: "upconv7-art", backend: "ort-wasm" },
      { ...cunetJob(), backend: "engine" },
      { model: "lite", backend: "ort-wasm" },
      { model: "upconv7-photo", backend: "engine" },
    ];
    const upscaler = await openUpscaler(page);
    const inTurn = async () => {
      let total = 0;
      for (const job of jobs) total += await upscaler.time(url, job);
      return total;
    };
    const alone = async () => {
      let total = 0;
      for (const job of jobs) {
        await upscaler.time(url, job);
        await setTimeout(150);
        total += await upscaler.time(url, job);
      }
      return total;
    };
    await inTurn();
    const runs = await inTurns(Math.min(rounds, 3), { inTurn, alone });
    const row = {
      "alone ms": median(runs.alone),
      "in turn ms": median(runs.inTurn),
      ratio: ratio(runs.inTurn, runs.alone),
      "idle afterwards, % of a core": 100 * (await idleShare(page)),
    };
    return [{ title: "Four models on both back ends, one after another, against each alone", rows: [row] }];
  });
