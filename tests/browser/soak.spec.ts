import { expect } from "@playwright/test";
import type { KakudaiError, UpscaleOptions } from "kakudai";
import { testModel } from "../support/data.ts";
import { test } from "../support/library-site.ts";
import { draw, encodePng, pattern, toSharp } from "../support/pictures.ts";

const RANDOM_JOBS = Number(process.env.KAKUDAI_SOAK_JOBS ?? 24);
/** The allocator gives a little more than is asked for where the rest of a gap would be of no use. */
const SLACK_BYTES = 256;

interface Kind {
  file: number[];
  options: UpscaleOptions;
}

async function kindsOfJob(): Promise<Kind[]> {
  const png = await encodePng(pattern(120, 90));
  const jpeg = await toSharp(pattern(90, 70)).jpeg({ quality: 50 }).toBuffer();
  const sprite = await encodePng(
    draw(64, 64, (x, y) => [x * 4, y * 4, 90, Math.hypot(x - 32, y - 32) < 24 ? 255 : 0]),
  );
  const kinds: [Uint8Array, UpscaleOptions][] = [
    [png, { tile: 48 }],
    [png, { scale: 3, region: { x: 20, y: 10, width: 50, height: 50 } }],
    [png, { model: "nearest", scale: 8 }],
    [png, { backend: "ort-wasm" }],
    [jpeg, { format: "jpeg", tta: 4 }],
    [sprite, { edges: "wrap" }],
    [sprite, { format: "webp", alpha: "bicubic" }],
    [png.subarray(0, png.length / 2), {}],
    [new TextEncoder().encode("not a picture"), {}],
  ];
  if (!testModel("waifu2x").skip) kinds.push([jpeg, { model: "cunet" }], [sprite, { model: "upconv7-art" }]);
  return kinds.map(([file, options]) => ({ file: [...file], options: { model: "lite", ...options } }));
}

/**
 * Runs in the page: every kind in order, then random kinds with cancels, then every kind in order again. What the
 * worker keeps of its latest jobs is thus the same after the first part as at the end.
 */
async function soak({ kinds, jobs }: { kinds: Kind[]; jobs: number }) {
  let seed = 1;
  const random = () => {
    seed = (seed * 48271) % 2147483647;
    return seed / 2147483647;
  };
  /** `cancelAt` counts the job's reports of progress. */
  const outcomeOf = async ({ file, options }: Kind, cancelAt: number | undefined) => {
    const stop = new AbortController();
    const { signal } = stop;
    let reports = 0;
    const onProgress = () => ++reports === cancelAt && stop.abort();
    try {
      const job = { ...options, signal, onProgress, onTile() {} };
      const { blob } = await upscaler.upscale(new Uint8Array(file), job);
      return new Uint8Array(await crypto.subtle.digest("SHA-256", await blob.arrayBuffer())).join();
    } catch (error) {
      return error === signal.reason ? "cancelled" : (error as KakudaiError).code;
    }
  };

  const randomJob = () => ({
    kind: Math.floor(random() * kinds.length),
    cancelAt: random() < 0.35 ? 1 + Math.floor(random() * 4) : undefined,
  });
  const inOrder = kinds.map((_, kind) => ({ kind, cancelAt: undefined }));

  const log = [];
  for (const { kind, cancelAt } of [...inOrder, ...Array.from({ length: jobs }, randomJob), ...inOrder]) {
    const outcome = await outcomeOf(kinds[kind]!, cancelAt);
    const { allocatedBytes, engine } = await upscaler.diagnose();
    log.push({ kind, outcome, allocatedBytes, work: engine.multiplyAdds });
  }
  return log;
}

test("mixed jobs with cancels and bad files give right pictures, and leak nothing", async ({
  site,
  page,
}) => {
  test.setTimeout(240_000 + RANDOM_JOBS * 5000);
  const kinds = await kindsOfJob();
  await site.start({ threads: 2 });
  const log = await page.evaluate(soak, { kinds, jobs: RANDOM_JOBS });

  const expected = log.slice(0, kinds.length).map(({ outcome }) => outcome);
  expect(expected.filter((outcome) => !/^\d/.test(outcome))).toEqual(["bad-picture", "unsupported-format"]);
  const finished = log.filter(({ outcome }) => outcome !== "cancelled");
  expect(finished.length).toBeLessThan(log.length);
  expect(finished.filter(({ kind, outcome }) => outcome !== expected[kind])).toEqual([]);
  const restarts = log.filter(({ work }, job) => work < (log[job - 1]?.work ?? 0));
  expect(restarts).toEqual([]);

  const [before, after] = [log[kinds.length - 1]!.allocatedBytes, log.at(-1)!.allocatedBytes];
  console.log(
    `${log.length - finished.length} cancelled; ${before} bytes in use at first, ${after} at the end`,
  );
  expect(before).toBeGreaterThan(0);
  expect(after - before).toBeLessThanOrEqual(SLACK_BYTES);
});
