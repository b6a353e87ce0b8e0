// swin_unet's true graph on the engine, against the same file on ONNX Runtime Web.
import { painting, swinJob } from "../pictures.ts";
import { openUpscaler } from "../remote-upscaler.ts";
import type { Row } from "../report.ts";
import type { Section } from "../site.ts";
import { inTurns, median, ratio } from "../turns.ts";

const BACKENDS = ["engine", "ort-wasm"] as const;

export const swin: Section = async ({ site, browsers, rounds }) => {
  // One automatic tile on either back end, so that neither repeats any work.
  const url = await site.add("swin.png", painting(240, 192));
  const speck = await site.add("speck.png", painting(1, 1));
  const rows: Row[] = [];
  for (const browser of browsers) {
    for (const scale of [2, 4] as const) {
      const job = swinJob(site, scale);
      await site.visit(browser, async (page) => {
        const [engine, ort] = [await openUpscaler(page), await openUpscaler(page)];
        const loads: number[] = [];
        for (const [index, upscaler] of [engine, ort].entries()) {
          loads.push((await upscaler.upscale(speck, { ...job, backend: BACKENDS[index] })).load);
        }
        const contenders = {
          engine: () => engine.time(url, job),
          ort: () => ort.time(url, { ...job, backend: "ort-wasm" }),
        };
        await contenders.engine();
        const runs = await inTurns(Math.min(rounds, 3), contenders);
        rows.push({
          browser,
          scale,
          "ort-wasm ms": median(runs.ort),
          "engine ms": median(runs.engine),
          "times as fast": ratio(runs.ort, runs.engine),
          "ort-wasm load ms": loads[1]!,
          "engine load ms": loads[0]!,
        });
      });
    }
  }
  return [{ title: "swin_unet on 240×192 pixels, 2 threads", rows }];
};

export const swinThreads: Section = async ({ site, browsers, rounds }) => {
  const url = await site.add("swin.png", painting(240, 192));
  const job = swinJob(site, 2);
  const rows: Row[] = [];
  for (const browser of browsers) {
    const runs = await site.visit(browser, async (page) => {
      const start = async (threads: number, floatProducts = false) => {
        const upscaler = await openUpscaler(page, { threads, unstable: { floatProducts } });
        await upscaler.time(url, job);
        return () => upscaler.time(url, job);
      };
      return inTurns(rounds, { one: await start(1), two: await start(2), floats: await start(2, true) });
    });
    rows.push({
      browser,
      "1 thread ms": median(runs.one),
      "gain of 2": ratio(runs.one, runs.two),
      "gain of 16-bit products": ratio(runs.floats, runs.two),
    });
  }
  return [{ title: "swin_unet at 2× on 240×192 pixels", rows }];
};

export const swinLarge: Section = ({ site }) =>
  site.visit("chromium", async (page) => {
    const job = swinJob(site, 2);
    const upscaler = await openUpscaler(page, { unstable: { skipFlatAreas: false } });
    await upscaler.prepare(job);
    const before = await upscaler.diagnose();
    const milliseconds = await upscaler.time(await site.add("large.png", painting(1920, 1080)), job);
    const { multiplyAdds, heapBytes } = await upscaler.diagnose();
    // A piece of that size fits in no heap, but its work follows from that of three small ones.
    const pieces: number[] = [];
    for (const side of [48, 96, 144]) {
      const start = (await upscaler.diagnose()).multiplyAdds;
      await upscaler.time(await site.add("piece.png", painting(side, side)), { ...job, tile: side });
      pieces.push((await upscaler.diagnose()).multiplyAdds - start);
    }
    const [one, two, three] = pieces as [number, number, number];
    const [across, down] = [1920 / 48, Math.ceil(1080 / 48)];
    const perArea = (three - 2 * two + one) / 2;
    const perSide = (two - one - 3 * perArea) / 2;
    const onePiece = one + perArea * (across * down - 1) + perSide * (across + down - 2);
    const row = {
      seconds: milliseconds / 1000,
      "multiply-adds ÷ one piece's": (multiplyAdds - before.multiplyAdds) / onePiece,
      "peak heap MiB": heapBytes / 2 ** 20,
    };
    return [{ title: "swin_unet at 2× on 1920×1080 pixels", rows: [row] }];
  });
