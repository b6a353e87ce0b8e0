// strength, keepColours and chains.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import type { RawFrame, UpscaleOptions } from "kakudai";
import sharp from "sharp";
import { apng, withSprite } from "../support/animations.ts";
import { bicubic } from "../support/bicubic.ts";
import { compactCheckpoint, tintingCheckpoint } from "../support/checkpoints.ts";
import { runCommand } from "../support/command.ts";
import { testData, testModel } from "../support/data.ts";
import { folderWith } from "../support/folders.ts";
import { assertWithin, enlarged, upscalePixels } from "../support/model-jobs.ts";
import {
  crop,
  decode,
  draw,
  encodePng,
  maxDifference,
  type Pixels,
  pattern,
  pixelAt,
  psnr,
} from "../support/pictures.ts";
import { readWithPillow } from "../support/pillow.ts";
import { sharedUpscaler } from "../support/upscaler.ts";

const upscaler = await sharedUpscaler({ gpu: false });
const run = async (picture: Pixels, options: UpscaleOptions) =>
  (await upscalePixels(upscaler, picture, { model: "lite", ...options })).pixels;
const picture = pattern(70, 90);
const tinting = (scale: number, levels: number) => ({
  checkpoint: new Blob([tintingCheckpoint(scale, levels)]),
  name: `tint${levels}`,
});

test("strength 0 is plain resampling with no network, and a half lies halfway", async () => {
  const soft = draw(40, 30, (x, y) =>
    [60 + 4 * x, 120 + 60 * Math.sin(x / 2 + y), x > y ? 80 : 170].map(Math.round),
  );
  const plain = await upscalePixels(upscaler, soft, { model: "lite", strength: 0 });
  assert.equal(plain.passes, 0);
  assertWithin(1, plain.pixels, bicubic(soft, 2));
  for (const scale of [2, 1.5, 3]) {
    const [none, half, full] = [
      await run(picture, { scale, strength: 0 }),
      await run(picture, { scale, strength: 0.5 }),
      await run(picture, { scale }),
    ];
    assert.ok(maxDifference(none, full) > 20);
    assertWithin(1, half, {
      ...full,
      data: full.data.map((value, at) => Math.round((value + none.data[at]!) / 2)),
    });
  }
});

const AREAS = [
  [245, 245, 245],
  [20, 20, 20],
  [128, 128, 128],
  [200, 60, 50],
];
const quarters = draw(64, 64, (x, y) => AREAS[(x >> 5) + 2 * (y >> 5)]!);

/** The largest error of the pixels that lie at least so many of the source's from an edge. */
function errorInAreas(result: Pixels, clearance: number): number {
  const scale = result.width / quarters.width;
  const isClear = (place: number) => Math.abs((place + 0.5) / scale - 32) > clearance;
  const expected = enlarged(quarters, scale);
  return maxDifference(
    draw(result.width, result.height, (x, y) => pixelAt(isClear(x) && isClear(y) ? result : expected, x, y)),
    expected,
  );
}

test("keepColours takes a tint back right up to an edge, and leaves the edge sharp", async () => {
  const model = tinting(4, 9);
  assert.ok(errorInAreas(await run(quarters, { model, scale: 4 }), 0) >= 8);
  assert.ok(errorInAreas(await run(quarters, { model, scale: 4, keepColours: true }), 0) <= 1);
});

for (const [model, folder] of [
  ["realesr-general", "realesrgan"],
  ["realesr-video", "realesrgan"],
  ["cugan", "realcugan"],
] as const) {
  test(`with keepColours, ${model} keeps flat areas within 1 level, and a photo's brightness`, {
    skip: testModel(folder).skip || testData("pictures").skip,
  }, async (t) => {
    // Nearer to an edge, the detail is the model's own.
    const error = errorInAreas(await run(quarters, { model, scale: 4, keepColours: true }), 3.5);
    assert.ok(error <= 1, `${error}`);
    const part = sharp(testData("pictures/photo/kodim23.png").path).extract({
      left: 150,
      top: 180,
      width: 96,
      height: 96,
    });
    const photo = await decode(await part.png().toBuffer());
    const [plain, kept, own] = [
      await run(photo, { strength: 0 }),
      await run(photo, { model, keepColours: true }),
      await run(photo, { model }),
    ];
    const mean = ({ data }: Pixels) => data.reduce((sum, value) => sum + value, 0) / data.length;
    t.diagnostic(
      `brightness ${mean(own) - mean(plain)} and ${mean(kept) - mean(plain)}; ${psnr(kept, own)} dB from the model, ${psnr(kept, plain)} from plain`,
    );
    assert.ok(Math.abs(mean(kept) - mean(plain)) < 1);
    assert.ok(psnr(kept, own) > psnr(kept, plain) + 3, "the detail is the model's");
  });
}

const LOOKS: UpscaleOptions[] = [
  { strength: 0.4 },
  { keepColours: true },
  { keepColours: true, strength: 0.7, scale: 2.5 },
  { keepColours: true, edges: "wrap-x" },
];

for (const look of LOOKS) {
  const options = { model: tinting(2, 9), scale: 2, ...look };
  test(`${JSON.stringify(look)} gives the same at any tile size, in a region and in an animation`, async () => {
    const whole = await run(picture, options);
    assertWithin(1, await run(picture, { ...options, tile: 12 }), whole);
    const [x, y, width, height] = [30, 46, 20, 14].map((length) => length * options.scale);
    assertWithin(
      1,
      await run(picture, { ...options, region: { x: 30, y: 46, width: 20, height: 14 } }),
      crop(whole, x, y, width, height),
    );
    const frames = [withSprite(picture, 20, 50, 6), withSprite(picture, 26, 52, 6)];
    const { blob } = await upscaler.upscale(apng(frames), options);
    const last = readWithPillow(new Uint8Array(await blob.arrayBuffer()))!.frames[1]!;
    assertWithin(
      1,
      draw(last.width, last.height, (x, y) => pixelAt(last, x, y).slice(0, 3)),
      await run(frames[1]!, options),
    );
  });
}

test("a video's frames get the look too", async () => {
  const colour = { primaries: 6, transfer: 6, matrix: 6, fullRange: false };
  const frame = (): RawFrame => ({
    data: new Uint8Array(384).fill(100).fill(150, 256),
    width: 16,
    height: 16,
    format: "I420",
    colour,
  });
  async function lumaAndChroma(options: UpscaleOptions) {
    let samples: number[] = [];
    await upscaler.upscaleFrames([frame()], ({ data }) => (samples = [data[0]!, data.at(-1)!]), options);
    return samples;
  }
  const model = tinting(2, 14);
  assert.deepEqual(await lumaAndChroma({ model }), [112, 150]);
  assert.deepEqual(await lumaAndChroma({ model, strength: 0.5 }), [106, 150]);
  assert.deepEqual(await lumaAndChroma({ model, keepColours: true }), [100, 150]);
  assert.deepEqual(await lumaAndChroma({ model: [tinting(1, 14), model] }), [124, 150]);
  assert.equal((await lumaAndChroma({ palette: "grey" }))[1], 128);
});

const dim = draw(20, 12, (x, y) => [40 + x, 60 + y, 100]);
const brighter = (levels: number, scale: number) =>
  enlarged({ ...dim, data: dim.data.map((value) => value + levels) }, scale);

test("a chain runs each earlier model once, and the last until it reaches the size", async () => {
  const model = [tinting(1, 1), tinting(2, 10), tinting(2, 30)];
  for (const [scale, passes, levels] of [
    [4, 3, 41],
    [8, 4, 71],
    [4, 3, 41],
  ] as const) {
    const result = await upscalePixels(upscaler, dim, { model, scale });
    assert.deepEqual([result.model, result.passes], ["tint1 → tint10 → tint30", passes]);
    assertWithin(0, result.pixels, brighter(levels, scale));
  }
  assert.equal((await upscalePixels(upscaler, dim, { model, scale: 2 })).passes, 3);
});

test("a chain has 16 bits between its steps", async () => {
  assertWithin(0, await run(dim, { model: Array(5).fill(tinting(1, 0.4)) }), brighter(2, 1));
});

test("noise goes to the first model that has levels", async () => {
  const same = { checkpoint: compactCheckpoint(1, 0) };
  const result = await upscalePixels(upscaler, picture, {
    model: [same, "lite", "lite"],
    noise: 3,
    scale: 4,
  });
  assert.deepEqual([result.noise, result.notices], [3, []]);
  assertWithin(1, result.pixels, await run(picture, { noise: 3, scale: 4 }));
  const { notices } = await upscalePixels(upscaler, dim, { model: [same, same], noise: 3 });
  assert.deepEqual(
    notices.map(({ code }) => code),
    ["noise-ignored"],
  );
});

test("cunet cleans up at 1×, and stays loaded beside the next model", {
  skip: testModel("waifu2x").skip,
}, async () => {
  const { pixels, passes } = await upscalePixels(upscaler, picture, {
    model: ["cunet", tinting(3, 0)],
    noise: 2,
    scale: 3,
  });
  assert.equal(passes, 2);
  assertWithin(1, pixels, enlarged(await run(picture, { model: "cunet", noise: 2, scale: 1 }), 3));
});

test("a chain that is empty, too long or has no model in it is refused", async () => {
  for (const model of [[], Array(9).fill("lite"), ["lite", "none"], [["lite"]], Array(2)])
    await assert.rejects(run(dim, { model }), { code: "bad-option" });
});

test("the command runs every -m, with its look", async () => {
  const cwd = folderWith({
    "a.pth": tintingCheckpoint(1, 4),
    "b.pth": tintingCheckpoint(2, 16),
    "in.png": await encodePng(dim),
  });
  for (const [flags, levels] of [
    ["", 20],
    [" --strength 0.5", 10],
    [" --keep-colours", 0],
  ] as const) {
    const { status, stderr } = await runCommand(`-i in.png -o out.png -m a.pth -m b.pth -v${flags}`, { cwd });
    assert.deepEqual([status, stderr.includes("a.pth → b.pth")], [0, true], stderr);
    assertWithin(flags ? 1 : 0, await decode(join(cwd, "out.png")), brighter(levels, 2));
  }
});
