// The codecs and the colour module under ASan and UBSan. tests/node judges their pictures; here only a report fails.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import type { UpscaleOptions } from "kakudai";
import { MODULES } from "../../web/build/cores.ts";
import { filesIn } from "../../web/build/dist.ts";
import { apng } from "../support/animations.ts";
import { skipUnless, testData } from "../support/data.ts";
import { unchanged } from "../support/picture-jobs.ts";
import { draw, toSharp } from "../support/pictures.ts";
import { seeded } from "../support/seeded.ts";
import { sanitizedUpscaler } from "./sanitized-library.ts";

const DAMAGED_COPIES = Number(process.env.KAKUDAI_VARIATIONS ?? 4);
/** Larger files take long, and reach no other code of ours. */
const MAX_DAMAGED_BYTES = 30_000;

const folders = ["samples", "formats", "faults"].map(testData);
const skip = skipUnless(...folders);

interface Job {
  name: string;
  file: Uint8Array;
  options?: UpscaleOptions;
}

/** Cut short, ending in zeros, with noise anywhere, or with an extreme number in its header. */
function damage(whole: Buffer, copy: number): Buffer {
  const random = seeded(whole.length + copy);
  const [file, at] = [Buffer.from(whole), random(whole.length)];
  if (copy % 4 === 0) return file.subarray(0, at);
  if (copy % 4 === 1) return file.fill(0, at);
  for (let count = 1 + random(4); count > 0; count--) {
    if (copy % 4 === 2) file[random(file.length)] = random(256);
    else file[random(Math.min(file.length, 400))] = [0, 1, 127, 128, 255][random(5)]!;
  }
  return file;
}

/** As JPEG, so that the colour module has to convert or describe what that cannot hold. */
function* samples(pattern: RegExp): Generator<Job> {
  const options = { format: "jpeg" } as const;
  const paths = folders.flatMap(({ path }) => filesIn(path).map((file) => join(path, file)));
  for (const name of paths.filter((path) => pattern.test(path))) {
    const file = readFileSync(name);
    yield { name, file, options };
    for (let copy = 0; copy < DAMAGED_COPIES && file.length < MAX_DAMAGED_BYTES; copy++)
      yield { name: `${name}, damaged copy ${copy}`, file: damage(file, copy), options };
  }
}

/** Every layout of samples, at sizes that leave remainders, and an animation that changes in part. */
async function* picturesToWrite(format: UpscaleOptions["format"]): AsyncGenerator<Job> {
  const noise = seeded(1);
  for (const [width, height] of [
    [1, 1],
    [37, 19],
  ] as const) {
    for (const channels of [3, 4]) {
      const pixels = draw(width, height, () => Array.from({ length: channels }, () => noise(256)));
      for (const space of ["b-w", "grey16", "srgb", "rgb16"]) {
        const file = await toSharp(pixels).toColourspace(space).png().toBuffer();
        for (const quality of [60, 100]) {
          const name = `${width}×${height} in ${space} from ${channels} channels at ${quality}`;
          yield { name, file, options: { format, quality } };
        }
      }
    }
  }
  const frames = [0, 1, 2].map((frame) =>
    draw(37, 19, (x, y) => [7 * x, 13 * y, x >> 3 === frame ? noise(256) : 0, x === y + frame ? 0 : 255]),
  );
  yield { name: "an animation", file: apng(frames), options: { format, frames: "all" } };
}

const ENDINGS: Record<string, string | undefined> = { heic: "hei[cf]", tiff: "tiff?" };

function jobsFor(module: string): Iterable<Job> | AsyncIterable<Job> {
  const [format, direction] = module.split("-") as [string, string?];
  if (direction === "encoder") return picturesToWrite(format as UpscaleOptions["format"]);
  if (direction === "decoder") return samples(RegExp(`\\.${ENDINGS[format] ?? format}$`));
  return samples(/cmyk|lab.*\.tif$|pq\.heic$|codes-only\.heic$/i);
}

describe("under the sanitizers", { concurrency: 2 }, () => {
  for (const module of MODULES) {
    test(`${module} gives no report`, { skip: !module.endsWith("encoder") && skip }, async (t) => {
      const { upscaler, takeLog } = await sanitizedUpscaler();
      t.after(() => upscaler.dispose());
      const reports = [];
      let successes = 0;
      for await (const { name, file, options } of jobsFor(module)) {
        const code = await upscaler.upscale(file, { ...unchanged, ...options }).then(
          () => "done",
          (error) => error.code,
        );
        const log = takeLog();
        if (/ERROR: \w+Sanitizer|runtime error:|CHECK failed/.test(log)) reports.push(`${name}:\n${log}`);
        else assert.match(code, /^(done|bad-picture|unsupported-format|too-large|bad-option)$/, name);
        if (code === "done" && log.includes(`Started ${module}`)) successes++;
      }
      assert.equal(reports.length, 0, reports.join("\n"));
      assert.ok(successes >= 5, `The module did only ${successes} jobs.`);
    });
  }
});
