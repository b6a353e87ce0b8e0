// Full-size checkpoints on the engine, on ONNX Runtime Web and on native PyTorch.
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { decode, maxDifference } from "../../support/pictures.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { Skip } from "../need.ts";
import { painting } from "../pictures.ts";
import { openUpscaler } from "../remote-upscaler.ts";
import type { Row } from "../report.ts";
import type { Bench, Section } from "../site.ts";
import { inTurns, median, ratio } from "../turns.ts";

/** With the side of a picture that takes the engine about a second. */
const FAMILIES = {
  ESRGAN: 96,
  Compact: 256,
  SPAN: 256,
  RealPLKSR: 128,
  RCAN: 96,
  MoSR: 128,
  SwinIR: 64,
  HAT: 64,
  DAT: 64,
  OmniSR: 128,
};
/** The smallest tile that all families take. */
const SMALL_TILE = 64;

async function measure(
  { site, browsers, rounds }: Bench,
  python: string,
  family: string,
  side: number,
): Promise<Row> {
  const folder = scratchFolder();
  const input = join(folder, "input.png");
  await painting(side, side).toFile(input);
  const script = join(import.meta.dirname, "../spandrel_job.py");
  const torch = spawn(python, ["-W", "ignore", script, family, input, "2"], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  const answers = createInterface(torch.stdout)[Symbol.asyncIterator]();
  const answer = async () => Number((await answers.next()).value);
  try {
    const scale = await answer();
    const url = await site.add("checkpoint-input.png", readFileSync(input));
    const wider = await site.add("checkpoint-wider.png", painting((3 * SMALL_TILE) / 2, SMALL_TILE));
    const file = await site.add(`${family}.pth`, readFileSync(join(folder, "model.pth")));
    return await site.visit(browsers[0]!, async (page) => {
      const upscaler = await openUpscaler(page, { threads: 2 });
      const loading = await upscaler.useCheckpoint(file);
      const pixels = async (picture: string, tile?: number) =>
        decode(
          Buffer.from(
            (await upscaler.upscale(picture, { scale, backend: "engine", tile }, true)).base64,
            "base64",
          ),
        );
      const start = performance.now();
      await upscaler.prepare({ scale, backend: "engine" });
      const packing = performance.now() - start;
      const fromSpandrel = maxDifference(await pixels(url), await decode(join(folder, "expected.png")));
      const betweenTiles = maxDifference(await pixels(wider, SMALL_TILE), await pixels(wider));
      await upscaler.prepare({ scale, backend: "ort-wasm" });
      const runs = await inTurns(Math.min(rounds, 3), {
        engine: () => upscaler.time(url, { scale, backend: "engine" }),
        ort: () => upscaler.time(url, { scale, backend: "ort-wasm" }),
        torch: () => {
          torch.stdin.write("\n");
          return answer();
        },
      });
      return {
        family,
        job: `${side}² at ${scale}×`,
        "reading ms": loading,
        "packing ms": packing,
        "job ms": median(runs.engine),
        "times as fast as ort-wasm": ratio(runs.ort, runs.engine),
        "as PyTorch": ratio(runs.torch, runs.engine),
        "levels from spandrel": fromSpandrel,
        "between tile sizes": betweenTiles,
      };
    });
  } finally {
    torch.stdin.end();
  }
}

export const checkpoints: Section = async (bench) => {
  const { KAKUDAI_SPANDREL_PYTHON: python, KAKUDAI_FAMILIES: chosen } = process.env;
  if (!python) throw new Skip("needs KAKUDAI_SPANDREL_PYTHON, the path of a Python with spandrel");
  const rows: Row[] = [];
  for (const [family, side] of Object.entries(FAMILIES)) {
    if (!chosen || chosen.split(",").includes(family)) rows.push(await measure(bench, python, family, side));
  }
  return [
    { title: `Full-size checkpoints with made-up weights, on 2 threads in ${bench.browsers[0]}`, rows },
  ];
};
