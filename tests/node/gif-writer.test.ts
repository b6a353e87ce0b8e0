// Animated GIFs as libvips reads them: their colours and their speed.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import sharp from "sharp";
import { apng, framesByLibvips, withSprite } from "../support/animations.ts";
import { testData } from "../support/data.ts";
import { pictureJobs, unchanged } from "../support/picture-jobs.ts";
import { draw, type Pixels, psnr, visible } from "../support/pictures.ts";
import { sharedUpscaler } from "../support/upscaler.ts";

const run = pictureJobs(await sharedUpscaler());
const asGif = { ...unchanged, format: "gif" } as const;
const sum = (numbers: number[]) => numbers.reduce((total, number) => total + number);

/** The true colours under the alpha that a GIF has. */
const masked = (frame: Pixels) =>
  visible({ ...frame, data: frame.data.map((value, at) => (at % 4 < 3 ? value : value < 128 ? 0 : 255)) });

async function assertAsGoodAsAlone(made: Pixels[], wanted: Pixels[]): Promise<void> {
  assert.equal(made.length, wanted.length);
  for (const [index, frame] of made.entries()) {
    const alone = visible(await (await run(wanted[index]!, asGif)).pixels());
    const [ours, theirs] = [frame, alone].map((each) => psnr(each, masked(wanted[index]!)));
    // At 45 dB the error is about a level.
    assert.ok(ours! > Math.min(theirs! - 2, 45), `frame ${index}: ${ours} dB against ${theirs}`);
  }
}

const sticker = testData("faults/sticker.gif");
test(
  "each frame of a sticker is about as good as when saved alone, and its still part stays",
  sticker,
  async () => {
    const file = readFileSync(sticker.path);
    const { frames } = await framesByLibvips((await run(file, { model: "lite", format: "gif" })).file);
    const lossless = await run(file, { model: "lite", format: "webp", quality: 100 });
    const wanted = (await framesByLibvips(lossless.file)).frames;
    await assertAsGoodAsAlone(frames, wanted);
    const words = ({ data }: Pixels) => new Uint32Array(new Uint8Array(data).buffer);
    const [ours, theirs] = [frames.map(words), wanted.map(words)];
    for (let index = 1; index < frames.length; index++) {
      const flickers = (colour: number, at: number) =>
        theirs[index]![at] === theirs[index - 1]![at] && colour !== ours[index - 1]![at];
      assert.equal(ours[index]!.filter(flickers).length, 0, `frame ${index}`);
    }
  },
);

test("where every frame leaves new colours behind, the last ones are still true", async () => {
  const frames = Array.from({ length: 12 }, (_, step) => {
    const stripes = draw(116, 48, (x, y) => {
      const stripe = Math.floor((x - 10) / 8);
      if (stripe < 0 || stripe > 11) return [0, 0, 0, 0];
      return stripe > step
        ? [0, 0, 0, 255]
        : [((stripe * 83) % 200) + 6 * (x % 8), ((stripe * 47) % 200) + y, 20 * stripe, 255];
    });
    // These make the writer clear and redraw all that lies between them.
    return withSprite(withSprite(stripes, 1, 3 * step, 8), 107, 40 - 3 * step, 8);
  });
  await assertAsGoodAsAlone((await framesByLibvips((await run(apng(frames), asGif)).file)).frames, frames);
});

test("frames that are too quick for a GIF are left out, so that it lasts as long", async () => {
  for (const [delays, count] of [
    [Array.from({ length: 60 }, (_, index) => (index % 3 === 1 ? 16 : 17)), 50],
    [Array<number>(20).fill(11), 11],
    [[11, 11, 11, 967], 3],
    [[14, 14, 12], 2],
    [[33, 33, 34], 3],
  ] as const) {
    const frames = delays.map((_, index) => draw(4, 4, (x, y) => [4 * index, x === index % 4 ? 200 : 0, y]));
    const result = await run(apng(frames, [...delays]), asGif);
    const read = await framesByLibvips(result.file);
    assert.deepEqual([result.frames, read.frames.length, sum(read.delay!)], [count, count, sum([...delays])]);
    assert.ok(Math.min(...read.delay!) >= 20, `${read.delay}`);
    assert.deepEqual([read.frames[0], read.frames.at(-1)], [visible(frames[0]!), visible(frames.at(-1)!)]);
  }
});

const sixty = testData("faults/sixty-a-second.webp");
test("a second of WebP at 60 frames a second is a second of GIF", sixty, async () => {
  const result = await run(readFileSync(sixty.path), asGif);
  const { pages, delay } = await sharp(result.file, { animated: true }).metadata();
  assert.deepEqual([result.frames, pages, sum(delay!)], [50, 50, 1000]);
});
