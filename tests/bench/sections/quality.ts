import { readdirSync } from "node:fs";
import { join } from "node:path";
import { bicubic } from "../../support/bicubic.ts";
import { testData, testModel } from "../../support/data.ts";
import { decode, type Pixels, psnr, toSharp } from "../../support/pictures.ts";
import { need } from "../need.ts";
import { painting } from "../pictures.ts";
import { type JobOptions, openUpscaler } from "../remote-upscaler.ts";
import type { Row } from "../report.ts";
import type { Section, Site } from "../site.ts";
import { ssim } from "../ssim.ts";
import { inTurns, median, ratio } from "../turns.ts";

interface Sample {
  truth: Pixels;
  half: Pixels;
  png: string;
  jpeg: string;
}

async function loadSamples(site: Site, kind: string): Promise<Sample[]> {
  const folder = need(testData(`pictures/${kind}`));
  return Promise.all(
    readdirSync(folder).map(async (name) => {
      const truth = await decode(join(folder, name));
      const half = bicubic(truth, 0.5);
      const jpeg = await site.add(`${name}.jpg`, await toSharp(half).jpeg({ quality: 60 }).toBuffer());
      return { truth, half, png: await site.add(name, toSharp(half)), jpeg };
    }),
  );
}

async function score(samples: Sample[], enlarge: (sample: Sample) => Promise<Pixels>) {
  const means = { psnr: 0, ssim: 0 };
  for (const sample of samples) {
    const result = await enlarge(sample);
    means.psnr += psnr(result, sample.truth) / samples.length;
    means.ssim += ssim(result, sample.truth) / samples.length;
  }
  return means;
}

export const quality: Section = async ({ site, browsers, rounds }) => {
  const art = await loadSamples(site, "art");
  const photos = await loadSamples(site, "photo");
  const scoreBoth = async (enlarge: (sample: Sample) => Promise<Pixels>) => {
    const [a, p] = [await score(art, enlarge), await score(photos, enlarge)];
    return {
      "art dB": a.psnr,
      "art SSIM": a.ssim.toFixed(4),
      "photo dB": p.psnr,
      "photo SSIM": p.ssim.toFixed(4),
    };
  };
  const rows: Row[] = [{ model: "bicubic", ...(await scoreBoth(async ({ half }) => bicubic(half, 2))) }];
  const denoising: Row = {};

  await site.visit(browsers[0]!, async (page) => {
    const upscaler = await openUpscaler(page);
    const enlarge = async (url: string, job: JobOptions) =>
      decode(Buffer.from((await upscaler.upscale(url, job, true)).base64, "base64"));
    const timed = await site.add("timed.png", painting(320, 240));
    const lite = await openUpscaler(page);
    await lite.prepare({ model: "lite" });
    for (const { name: model, installed } of await upscaler.models()) {
      if (!installed || model === "nearest" || model.startsWith("realesr")) continue;
      const scores = await scoreBoth(({ png }) => enlarge(png, { model }));
      const runs = await inTurns(rounds, {
        own: () => upscaler.time(timed, { model }),
        lite: () => lite.time(timed, { model: "lite" }),
      });
      rows.push({
        model,
        ...scores,
        "320×240 ms": median(runs.own),
        "time ÷ lite's": ratio(runs.own, runs.lite),
      });
    }
    for (const noise of [-1, 1, 3] as const) {
      denoising[`noise ${noise}`] = (
        await score(art, ({ jpeg }) => enlarge(jpeg, { model: "lite", noise }))
      ).psnr;
    }
  });
  return [
    { title: "Quality at 2× after bicubic halving: mean RGB PSNR and SSIM", rows },
    { title: "lite on the halved art saved as JPEG at quality 60, in dB", rows: [denoising] },
  ];
};

export const lite: Section = ({ site, browsers, rounds }) =>
  site.visit(browsers[0]!, async (page) => {
    need(testModel("waifu2x"));
    const url = await site.add("painting.png", painting());
    const upscaler = await openUpscaler(page);
    const contenders = {
      lite: () => upscaler.upscale(url, { model: "lite" }),
      upconv: () => upscaler.upscale(url, { model: "upconv7-art" }),
    };
    await inTurns(1, contenders);
    const runs = await inTurns(rounds, contenders);
    const rows = (["infer", "total"] as const).map((time) => {
      const [ours, theirs] = [runs.lite, runs.upconv].map((jobs) => jobs.map((job) => job[time]));
      return {
        time,
        "lite ms": median(ours!),
        "upconv7-art ms": median(theirs!),
        "times as fast": ratio(theirs!, ours!),
      };
    });
    return [{ title: "lite against upconv7-art: the 640×480 painting at 2×", rows }];
  });
