import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import type { Progress, UpscaleOptions } from "kakudai";
import sharp from "sharp";
import { apng, framesByLibvips, withSprite } from "../support/animations.ts";
import { testData, testModel } from "../support/data.ts";
import { assertWithin } from "../support/model-jobs.ts";
import { bigEndian, withChunks } from "../support/picture-files.ts";
import { pictureJobs, unchanged } from "../support/picture-jobs.ts";
import {
  crop,
  decode,
  draw,
  encodePng,
  type Pixels,
  pattern,
  psnr,
  toSharp,
  visible,
} from "../support/pictures.ts";
import { readWithPillow } from "../support/pillow.ts";
import { sharedUpscaler, withUpscaler } from "../support/upscaler.ts";

const upscaler = await sharedUpscaler();
const run = pictureJobs(upscaler);
const samples = testData("samples");
const all = { ...unchanged, frames: "all" } as const;

const framesOf = (file: string | Uint8Array) => readWithPillow(file)!.frames;
const moving = (background: Pixels, count: number, side = 8) =>
  Array.from({ length: count }, (_, index) => withSprite(background, 3 + 5 * index, 2 + 3 * index, side));

function assertSameFrames(actual: Pixels[], expected: Pixels[], levels = 0): void {
  assert.equal(actual.length, expected.length);
  for (const [index, frame] of actual.entries())
    assertWithin(levels, visible(frame), visible(expected[index]!));
}

test("each GIF of the suite gives the frames and delays of its description", samples, async (t) => {
  const folder = join(samples.path, "gif");
  for (const name of readdirSync(folder).filter((name) => name.endsWith(".conf"))) {
    await t.test(name, async () => {
      const text = readFileSync(join(folder, name), "utf8");
      const result = await run(readFileSync(join(folder, name.replace(".conf", ".gif"))), all);
      // It counts images without a delay as parts of the next, unless all are to be frames.
      const isShown = ({ milliseconds }: { milliseconds: number }, index: number) =>
        milliseconds > 0 || index === result.frames - 1 || text.includes("force-animation = yes");
      const shown = framesOf(result.file).filter(isShown);
      const described = [...text.matchAll(/^pixels = (.+)\n(?:delay = (\d+))?/gm)];
      assertSameFrames(
        shown,
        described.map(([, file]) => ({ ...shown[0]!, data: readFileSync(join(folder, file!)) })),
      );
      if (shown.length > 1)
        assert.deepEqual(
          shown.map((frame) => frame.milliseconds),
          described.map(([, , delay]) => 10 * Number(delay ?? 0)),
        );
    });
  }
});

test("the APNGs that test disposal and blending end in green, as in a browser", samples, async (t) => {
  const folder = join(samples.path, "apng");
  for (const name of readdirSync(folder).filter((name) =>
    /^(dispose|blend|split)(?!.*(transparent|p_mode|before_region|previous_frame|d_region))/.test(name),
  )) {
    await t.test(name, async () => {
      const last = framesOf((await run(readFileSync(join(folder, name)), all)).file).at(-1)!;
      assertWithin(
        0,
        last,
        draw(128, 64, () =>
          name === "dispose_op_background.png" || name === "dispose_op_previous_first.png"
            ? [0, 0, 0, 0]
            : [0, 255, 0, 255],
        ),
      );
    });
  }
});

test("other animations keep their frames, delays and loop count", samples, async (t) => {
  const apngs = readdirSync(join(samples.path, "apng")).filter((name) =>
    /^(delay|different|num_plays|mode_grayscale\.|mode_palette\.)/.test(name),
  );
  for (const name of [
    ...apngs.map((name) => `apng/${name}`),
    "avif/colors-animated-8bpc.avif",
    "webp/random_lossless.webp",
    "../formats/webp/animated.webp",
  ]) {
    await t.test(name, async () => {
      const path = join(samples.path, name);
      const [ours, theirs] = [
        readWithPillow((await run(readFileSync(path), all)).file)!,
        readWithPillow(path)!,
      ];
      assertSameFrames(ours.frames, theirs.frames, name.startsWith("avif") ? 2 : 0);
      if (ours.frames.length === 1) return;
      const delays = ({ frames }: typeof ours) => frames.map(({ milliseconds }) => Math.round(milliseconds));
      assert.deepEqual(delays(ours), delays(theirs));
      if (!name.startsWith("avif")) assert.equal(ours.loop, theirs.loop);
    });
  }
});

const few = draw(41, 31, (x, y) => [40 * (x % 5), 30 * (y % 7), 90]);
const clear = draw(41, 31, (x, y) => (y > 26 ? [5 * x, 9, 200, 255] : [0, 0, 0, 0]));

for (const format of ["gif", "webp"] as const) {
  test(`${format} keeps exact colours, delays, loops and transparency with nearest`, async () => {
    for (const [background, plays] of [
      [few, 3],
      [clear, 0],
      [few, 1],
    ] as const) {
      const frames = moving(background, 5);
      frames.splice(2, 0, frames[1]!);
      const delays = [100, 20, 500, 40, 70, 1000];
      const result = await run(apng(frames, delays, plays), { ...all, format, quality: 100 });
      const read = await framesByLibvips(result.file);
      assertSameFrames(read.frames, frames);
      assert.deepEqual([read.delay, read.loop, result.frames, result.codes], [delays, plays, 6, []]);
      assertSameFrames(framesOf((await run(result.file, all)).file), frames);
    }
  });
}

test("a GIF of exactly 256 colours keeps them all", async () => {
  const picture = draw(16, 16, (x, y) => [16 * x, 16 * y, x ^ y]);
  assert.deepEqual(
    visible(await (await run(picture, { ...unchanged, format: "gif" })).pixels()),
    visible(picture),
  );
});

test("a GIF of many colours does not shimmer where nothing moves", async () => {
  for (const alpha of [[], [255]]) {
    // The clear corners make the writer clear and redraw the band between them.
    const background = draw(90, 60, (x, y) =>
      alpha.length && (x < 20 || x > 70) ? [0, 0, 0, 0] : [3 * x, 4 * y, (x * y) % 251, ...alpha],
    );
    const frames = [0, 1, 2, 3].map((step) =>
      withSprite(withSprite(background, 2 + step, 9 * step, 10), 74, 40 - 9 * step, 10),
    );
    const read = await framesByLibvips((await run(apng(frames), { ...all, format: "gif" })).file);
    for (const [index, frame] of read.frames.entries()) {
      assert.deepEqual(crop(frame, 24, 0, 44, 60), crop(read.frames[0]!, 24, 0, 44, 60));
      const libvips = visible(await decode(await toSharp(frames[index]!).gif().toBuffer()));
      const [ours, theirs] = [frame, libvips].map((made) => psnr(made, visible(frames[index]!)));
      assert.ok(ours! > theirs! - 2, `${ours} dB against ${theirs}`);
    }
  }
});

const CASES: UpscaleOptions[] = [
  {},
  { scale: 3, noise: 1 },
  { edges: "wrap", tta: 2 },
  { width: 150, height: 150, fit: "pad" },
  { width: 101, height: 151, fit: "cover" },
  { model: "nearest", scale: 2.5 },
];

for (const options of CASES) {
  test(`frames agree with separate jobs, with ${JSON.stringify(options)}`, async () => {
    const frames = [
      [0, 0],
      [6, 3],
      [70, 50],
      [70, 50],
      [88, 60],
    ].map(([x, y]) => withSprite(pattern(96, 70), x!, y!, 9));
    const job = { model: "lite", ...options } as const;
    const separate = await Promise.all(frames.map(async (frame) => (await run(frame, job)).pixels()));
    assertSameFrames(framesOf((await run(apng(frames), { ...job, frames: "all" })).file), separate, 1);
  });
}

test(
  "with cunet, a moving sprite costs under a quarter of separate jobs, and gives what whole frames give",
  testModel("waifu2x"),
  async () => {
    const frames = Array.from({ length: 10 }, (_, index) =>
      withSprite(pattern(320, 240), 20 + 8 * index, 30 + 5 * index, 32),
    );
    const job = { model: "cunet", noise: -1, frames: "all" } as const;
    const work = async () => (await upscaler.diagnose()).engine.multiplyAdds;
    const start = await work();
    const first = await (await run(frames[0]!, job)).pixels();
    const ofOne = (await work()) - start;
    const partial = framesOf((await run(apng(frames), job)).file);
    const ofLater = ((await work()) - start - 2 * ofOne) / 9;
    assert.ok(ofOne + 29 * ofLater < (30 * ofOne) / 4, `a later frame takes ${ofLater / ofOne} of the first`);
    assertWithin(1, partial[0]!, visible(first));
    // After a blank frame all is computed afresh, with the same gates.
    const whole = framesOf(
      (await run(apng([frames[0]!, draw(320, 240, () => [0, 0, 0]), frames[9]!]), job)).file,
    );
    assertWithin(1, partial[9]!, whole[2]!);
  },
);

test("only changed rectangles are written", async () => {
  const { file } = await run(apng(moving(pattern(200, 150), 3)), { model: "lite", frames: "all" });
  const sizes = [...Buffer.from(file).toString("latin1").matchAll(/fcTL/g)].map(({ index }) =>
    Buffer.from(file).readUInt32BE(index + 8),
  );
  assert.equal(sizes[0], 400);
  assert.ok(sizes.length === 3 && sizes.slice(1).every((width) => width < 100), `${sizes}`);
});

test("memory at 1,000 frames is that at 100", async () => {
  const two = moving(
    draw(128, 96, (x) => [x, 9, 9]),
    2,
  );
  const heaps = [];
  for (const count of [100, 1000]) {
    const file = apng(Array.from({ length: count }, (_, index) => two[index % 2]!));
    const heap = await withUpscaler({ threads: 1 }, async (fresh) => {
      await fresh.upscale(file, { model: "nearest", frames: "all" });
      return (await fresh.diagnose()).heapBytes;
    });
    heaps.push(heap);
  }
  assert.equal(heaps[1], heaps[0]);
});

test("progress rises over all frames, and a cancel leaves the next job whole", async () => {
  const file = apng(moving(pattern(60, 50), 8));
  const reports: Progress[] = [];
  await run(file, { model: "lite", frames: "all", onProgress: (progress) => reports.push(progress) });
  assert.deepEqual(
    reports.map(({ stage }) => stage).filter((stage, index, stages) => stage !== stages[index - 1]),
    ["decode", "load", "prepare", "infer", "encode"],
  );
  const fractions = reports.filter(({ stage }) => stage === "infer").map(({ fraction }) => fraction);
  assert.deepEqual([fractions, fractions.at(-1)], [fractions.toSorted((a, b) => a - b), 1]);

  const cancel = new AbortController();
  const onProgress = ({ stage, fraction }: Progress) =>
    stage === "infer" && fraction > 0 && cancel.abort(new Error("enough"));
  await assert.rejects(
    run(file, { model: "lite", frames: "all", signal: cancel.signal, onProgress }),
    /enough/,
  );
  assert.equal((await run(file, all)).frames, 8);
});

test("too many frames are refused at once, and a damaged frame before the long work", async () => {
  const claiming = withChunks(await encodePng(few), { acTL: bigEndian(4, 10_001, 0) });
  await assert.rejects(run(claiming, all), { code: "too-large", message: /10001 frames.*10000 frames/ });
  const gif = (await run(apng(moving(pattern(60, 50), 8)), { ...all, format: "gif" })).file;
  const stages = new Set<string>();
  const interrupted = gif.slice().fill(0, gif.length - 60);
  await assert.rejects(
    run(interrupted, { model: "lite", frames: "all", onProgress: ({ stage }) => stages.add(stage) }),
    { code: "bad-picture" },
  );
  assert.deepEqual(
    [[...stages], (await run(interrupted, { ...unchanged, frames: "first" })).codes],
    [["decode"], ["first-frame"]],
  );
});

test("a TIFF's pages give a TIFF's pages, and a format without frames says what it drops", async () => {
  const pages = [pattern(20, 16), draw(20, 16, (x) => [9 * x, 9 * x, 9 * x])];
  const tiff = await sharp(await Promise.all(pages.map(encodePng)), { join: { animated: true } })
    .tiff({ compression: "lzw" })
    .toBuffer();
  const result = await run(tiff, { model: "lite", frames: "all" });
  assert.deepEqual([result.format, result.frames, result.codes], ["tiff", 2, []]);
  assertSameFrames(
    framesOf(result.file),
    await Promise.all(pages.map(async (page) => (await run(page, { model: "lite" })).pixels())),
  );
  for (const [file, format] of [
    [tiff, "png"],
    [apng(pages), "jpeg"],
  ] as const) {
    const still = await run(file, { ...all, format });
    assert.deepEqual([still.frames, still.codes], [1, ["first-frame"]]);
  }
});

test("frames can be read in any order", async () => {
  const frames = moving(few, 4);
  const file = new Blob([new Uint8Array(apng(frames, [10, 20, 30, 40]))]);
  assert.equal((await upscaler.inspect(file)).frames, 4);
  for (const index of [0, 1, 3, 0, 2, 2]) {
    const { data, milliseconds } = await upscaler.readFrame(file, index);
    assert.deepEqual([new Uint8Array(data), milliseconds], [visible(frames[index]!).data, 10 + 10 * index]);
  }
  await assert.rejects(upscaler.readFrame(file, 4), { code: "bad-option" });
});
