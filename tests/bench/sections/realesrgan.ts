import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import { bicubic } from "../../support/bicubic.ts";
import { distFolder, root, testData, testModel } from "../../support/data.ts";
import { decode, encodePng, maxDifference, type Pixels, psnr, toSharp } from "../../support/pictures.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { need } from "../need.ts";
import { painting } from "../pictures.ts";
import { type JobOptions, openUpscaler, type RemoteUpscaler } from "../remote-upscaler.ts";
import type { Row } from "../report.ts";
import type { Section, Site } from "../site.ts";
import { ssim } from "../ssim.ts";
import { inTurns, median, ratio } from "../turns.ts";

const mean = (values: number[]) => values.reduce((sum, value) => sum + value) / values.length;

/** The middle of each picture of a kind. */
function middles(kind: string, side: number): Promise<Pixels[]> {
  const folder = need(testData(`pictures/${kind}`));
  return Promise.all(
    readdirSync(folder).map(async (name) => {
      const image = sharp(join(folder, name));
      const { width, height } = await image.metadata();
      const part = { left: (width - side) >> 1, top: (height - side) >> 1, width: side, height: side };
      return decode(await image.extract(part).png().toBuffer());
    }),
  );
}

async function enlarge(site: Site, upscaler: RemoteUpscaler, file: Uint8Array, job: JobOptions) {
  const { base64 } = await upscaler.upscale(await site.add("part", Buffer.from(file)), job, true);
  return decode(Buffer.from(base64, "base64"));
}

/** For looking at: the measures punish invented detail, however good it looks. */
async function saveSheet(name: string, pictures: Pixels[], across: number): Promise<void> {
  const files = await Promise.all(pictures.map((picture) => toSharp(picture).png().toBuffer()));
  await sharp(files, { join: { across } }).toFile(join(root, "build/bench", name));
}

export const photos: Section = ({ site, browsers }) =>
  site.visit(browsers[0]!, async (page) => {
    need(testModel("realesrgan"));
    const upscaler = await openUpscaler(page);
    const truths = await middles("photo", 320);
    const small = truths.map((truth) => bicubic(truth, 0.25));
    const inputs = {
      clean: await Promise.all(small.map(encodePng)),
      JPEG: await Promise.all(small.map((picture) => toSharp(picture).jpeg({ quality: 60 }).toBuffer())),
    };
    const rows: Row[] = [];
    const sheet: Pixels[] = [];
    for (const model of [
      "bicubic",
      "upconv7-photo",
      "realesr-general",
      "realesr-video",
      "realesrgan-anime",
      "realesrgan-photo",
    ] as const) {
      const row: Row = { model };
      for (const [kind, files] of Object.entries(inputs)) {
        const results: Pixels[] = [];
        for (const file of files) {
          results.push(
            model === "bicubic"
              ? bicubic(await decode(file), 4)
              : await enlarge(site, upscaler, file, { model, scale: 4 }),
          );
        }
        row[`${kind} dB`] = mean(results.map((result, index) => psnr(result, truths[index]!)));
        row[`${kind} SSIM`] = mean(results.map((result, index) => ssim(result, truths[index]!))).toFixed(3);
        sheet.push(...results);
      }
      rows.push(row);
    }
    await saveSheet("photos.png", sheet, 2 * truths.length);
    return [{ title: "Photos at 4× after bicubic reduction, clean and as JPEG of quality 60", rows }];
  });

export const dense: Section = async ({ site, browsers, rounds }) => {
  need(testModel("realesrgan"));
  const url = await site.add("dense.png", painting(128, 96));
  const rows: Row[] = [];
  for (const browser of browsers) {
    await site.visit(browser, async (page) => {
      const upscaler = await openUpscaler(page);
      const job = (backend: "engine" | "ort-wasm") =>
        ({ model: "realesrgan-anime", scale: 4, backend }) as const;
      for (const backend of ["engine", "ort-wasm"] as const) await upscaler.prepare(job(backend));
      const { ort, engine } = await inTurns(Math.min(rounds, 3), {
        ort: () => upscaler.time(url, job("ort-wasm")),
        engine: () => upscaler.time(url, job("engine")),
      });
      rows.push({
        browser,
        "ort-wasm ms": median(ort),
        "engine ms": median(engine),
        "times as fast": ratio(ort, engine),
      });
    });
  }
  return [{ title: "realesrgan-anime: a job of 128×96 at 4×", rows }];
};

export const denseMemory: Section = async () => {
  need(testModel("realesrgan"));
  const input = join(scratchFolder(), "in.png");
  await painting(320, 240).toFile(input);
  const report = "data:text/javascript,process.on('exit',()=>console.log(process.resourceUsage().maxRSS))";
  const flags = ["-i", input, "-o", `${input}.png`, "-m", "realesrgan-photo", "-s", "4", "-g", "-1"];
  const { stdout } = spawnSync(process.execPath, [
    "--import",
    report,
    join(distFolder, "lib/cli.js"),
    ...flags,
  ]);
  return [
    {
      title: "The command with realesrgan-photo: 320×240 at 4×",
      rows: [{ "peak MiB": Number(stdout) / 1024 }],
    },
  ];
};

export const denseSeams: Section = ({ site, browsers }) =>
  site.visit(browsers[0]!, async (page) => {
    need(testModel("realesrgan"));
    const upscaler = await openUpscaler(page);
    const parts = [...(await middles("art", 112)), ...(await middles("photo", 112))];
    const rows: Row[] = [];
    const sheet: Pixels[] = [];
    for (const model of ["realesrgan-anime", "realesrgan-photo"] as const) {
      const pairs: [Pixels, Pixels][] = [];
      for (const part of parts) {
        const run = async (tile: number) =>
          enlarge(site, upscaler, await encodePng(part), { model, scale: 4, tile });
        pairs.push([await run(64), await run(128)]);
      }
      rows.push({
        model,
        "largest difference": Math.max(...pairs.map((pair) => maxDifference(...pair))),
        "lowest dB": Math.min(...pairs.map((pair) => psnr(...pair))),
      });
      sheet.push(...pairs.map(([tiled]) => tiled));
    }
    await saveSheet("seams.png", sheet, 5);
    return [{ title: "Tiles of 64 against one piece, on 112×112 of each drawing and photo", rows }];
  });
