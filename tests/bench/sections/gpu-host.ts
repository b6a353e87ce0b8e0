// What the CPU still does in a job whose GPU takes no time.
import { availableParallelism } from "node:os";
import { createUpscaler } from "kakudai";
import type { Inference } from "../../../web/lib/worker/core/core.ts";
import { coreOnThisThread } from "../../support/core.ts";
import { countingWorker } from "../../support/counting-gpu.ts";
import { decode, pixelAt } from "../../support/pictures.ts";
import { cunetJob, fullHd } from "../pictures.ts";
import type { Row, Table } from "../report.ts";
import { inTurns, median } from "../turns.ts";

const CUNET_CONTEXT = 18;

/** As packed_pixels.h has it. */
const packed = (level: number) => 3 * level + 129;

/** A status of 0, and then the pixels of a real result, since the time to compress depends on them. */
async function readBackFor(picture: Uint8Array) {
  const upscaler = await createUpscaler();
  const result = await decode((await upscaler.upscale(picture, { model: "lite", noise: 1 })).blob);
  await upscaler.dispose();
  const pieces = new Map<string, Float32Array<ArrayBuffer>>();
  let [left, top] = [0, 0];
  return (count: number, inference: Inference) => {
    if (inference.samplesGates()) return new Float32Array(count);
    // A tile that does not fit the arena comes in pieces side by side.
    const height = inference.outputPixels() / (2 * (inference.size().width - 2 * CUNET_CONTEXT));
    const width = (count - 1) / height;
    const key = `${left} ${top}`;
    if (!pieces.has(key)) {
      const words = new Uint32Array(count);
      for (let pixel = 0; pixel < width * height; pixel++) {
        const [red, green, blue] = pixelAt(
          result,
          left + (pixel % width),
          top + Math.floor(pixel / width),
        ).map(packed);
        words[1 + pixel] = red! | (green! << 10) | (blue! << 20);
      }
      pieces.set(key, new Float32Array(words.buffer));
    }
    left = (left + width) % result.width;
    if (left === 0) top = (top + height) % result.height;
    return pieces.get(key)!;
  };
}

export async function gpuHost({ rounds }: { rounds: number }): Promise<Table[]> {
  const picture = await fullHd();
  const readBack = await readBackFor(picture);
  const core = await coreOnThisThread(availableParallelism());
  const { upscale } = countingWorker(core, {}, readBack);
  const job = async () => {
    const start = performance.now();
    const { timings } = await upscale(picture, { ...cunetJob(), backend: "webgpu" });
    return { ...timings, total: performance.now() - start };
  };
  await inTurns(2, { job });
  const runs = await inTurns(rounds, { job });
  const row: Row = {};
  for (const stage of ["decode", "prepare", "infer", "encode", "total"] as const)
    row[stage] = median(runs.job.map((timings) => timings[stage]));
  return [
    {
      title: `1920×1080 with cunet to PNG on a GPU that takes no time, in Node ${process.versions.node}, in ms`,
      rows: [row],
    },
  ];
}
