import { apng, withSprite } from "../../support/animations.ts";
import { decode, toSharp } from "../../support/pictures.ts";
import { cunetJob, painting } from "../pictures.ts";
import { openUpscaler } from "../remote-upscaler.ts";
import type { Section } from "../site.ts";
import { inTurns, median, ratio } from "../turns.ts";

export const animation: Section = ({ site, browsers, rounds }) =>
  site.visit(browsers[0]!, async (page) => {
    const background = await decode(await painting(320, 240).png().toBuffer());
    const frames = Array.from({ length: 30 }, (_, index) =>
      withSprite(background, 20 + 8 * index, 30 + 5 * index, 32),
    );
    const whole = await site.add("animation.png", apng(frames));
    const stills = await Promise.all(
      frames.map((frame, index) => site.add(`frame-${index}.png`, toSharp(frame))),
    );
    const upscaler = await openUpscaler(page);
    await upscaler.prepare(cunetJob());
    const { together, apart } = await inTurns(Math.min(rounds, 3), {
      together: () => upscaler.time(whole, { ...cunetJob(), frames: "all" }),
      async apart() {
        let total = 0;
        for (const still of stills) total += await upscaler.time(still, cunetJob());
        return total;
      },
    });
    const row = {
      "one job ms": median(together),
      "30 jobs ms": median(apart),
      share: ratio(together, apart),
    };
    return [{ title: "30 frames of 320×240 with a moving sprite, cunet", rows: [row] }];
  });
