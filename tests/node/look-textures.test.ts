// Alpha as data or as on and off, a source's palette, wrapping along one axis, and TGA.
import assert from "node:assert/strict";
import { test } from "node:test";
import type { UpscaleOptions } from "kakudai";
import { apng } from "../support/animations.ts";
import { assertWithin, enlarged, upscalePixels } from "../support/model-jobs.ts";
import { crop, draw, encodePng, maxDifference, type Pixels, pattern, pixelAt } from "../support/pictures.ts";
import { readWithPillow } from "../support/pillow.ts";
import { readIndexed, saveIndexed } from "../support/pillow-palette.ts";
import { bytesOf, sharedUpscaler } from "../support/upscaler.ts";

const upscaler = await sharedUpscaler({ gpu: false });
const run = async (picture: Pixels, options: UpscaleOptions) =>
  (await upscalePixels(upscaler, picture, { model: "lite", ...options })).pixels;
const channels = (pixels: Pixels, start: number, end: number) =>
  draw(pixels.width, pixels.height, (x, y) => pixelAt(pixels, x, y).slice(start, end));
const isInDisc = (x: number, y: number) => Math.hypot(x - 19.5, y - 19.5) < 13;
const colours = pattern(40, 40);
const withDisc = (picture: Pixels) =>
  draw(40, 40, (x, y) => [...pixelAt(picture, x, y), isInDisc(x, y) ? 255 : 0]);

test("with separate alpha, the colours are those of the picture without it", async () => {
  for (const look of [
    {},
    { scale: 1.5 },
    { strength: 0.5 },
    { keepColours: true },
    { format: "webp", quality: 100 },
  ] as const) {
    const separate = await run(withDisc(colours), { ...look, alpha: "separate" });
    assertWithin(1, channels(separate, 0, 3), await run(colours, look));
    assertWithin(1, channels(separate, 3, 4), channels(await run(withDisc(colours), look), 3, 4));
  }
  const lossy = await run(withDisc(draw(40, 40, (x) => [6 * x, 90, 20])), {
    alpha: "separate",
    format: "webp",
  });
  assert.ok(Math.abs(pixelAt(lossy, 76, 2)[0]! - 228) < 8);
});

test("with separate alpha, an animation's change under alpha 0 is kept", async () => {
  const frames = [10, 200].map((red) => draw(8, 8, (x) => [red, 0, 0, x < 4 ? 0 : 255]));
  const result = await upscaler.upscale(apng(frames), { model: "nearest", alpha: "separate" });
  assertWithin(0, readWithPillow(await bytesOf(result))!.frames[1]!, enlarged(frames[1]!, 2));
});

test("hard alpha is on or off, along a smoother outline than the pixels'", async () => {
  const wrongPixels = (pixels: Pixels) => {
    const { data } = channels(pixels, 3, 4);
    assert.deepEqual(new Set(data), new Set([0, 255]));
    return data.filter(
      (alpha, at) => alpha > 0 !== isInDisc(((at % 160) - 1.5) / 4, (Math.floor(at / 160) - 1.5) / 4),
    ).length;
  };
  const hard = wrongPixels(await run(withDisc(colours), { alpha: "hard", scale: 4 }));
  const square = wrongPixels(enlarged(withDisc(colours), 4));
  assert.ok(hard < 0.9 * square, `${hard} against ${square}`);
});

// The key comes first, and its entry 4 is what a mix of the key and the body would be closest to.
const PALETTE = [255, 0, 255, 250, 220, 40, 10, 10, 10, 20, 160, 60, 140, 80, 160];
const spriteAt = (left: number) =>
  Array.from({ length: 1600 }, (_, at) =>
    isInDisc((at % 40) - left, Math.floor(at / 40)) ? (at < 800 ? 3 : 2) : 0,
  );
const sprite = spriteAt(0);

for (const [kind, format, options] of [
  ["PNG", "png", {}],
  ["PNG", "png", { transparency: 0 }],
  ["GIF", "gif", {}],
  ["GIF", "gif", { transparency: 0 }],
  ["TGA", "tga", {}],
  ["BMP", "png", {}],
] as const) {
  test(`an indexed ${kind} with ${JSON.stringify(options)} keeps its palette and its key`, async () => {
    const file = saveIndexed(kind, [40, 40], [sprite], PALETTE, options);
    const indexed = async (job: UpscaleOptions) => {
      const result = await upscaler.upscale(file, { format: "same", scale: 4, ...job });
      const read = await readIndexed(result.blob);
      assert.deepEqual([result.format, read.mode, read.palette.slice(0, 15)], [format, "P", PALETTE]);
      assert.equal(
        pixelAt(readWithPillow(await bytesOf(result))!.still, 0, 0)[3],
        "transparency" in options ? 0 : 255,
      );
      return read.indices;
    };
    const square = [
      ...enlarged({ width: 40, height: 40, channels: 1, data: Uint8Array.from(sprite) }, 4).data,
    ];
    assert.deepEqual(await indexed({ model: "nearest" }), square);
    const smooth = await indexed({ model: "lite", palette: "source" });
    assert.deepEqual(new Set(smooth), new Set([0, 2, 3]));
    const changed = smooth.filter((index, at) => index !== square[at]).length;
    assert.ok(changed > 0 && changed < 400, `${changed}`);
  });
}

test("an animated GIF keeps its palette, as a GIF and as a PNG", async () => {
  const file = saveIndexed("GIF", [40, 40], [sprite, spriteAt(3)], PALETTE);
  for (const format of ["gif", "png"] as const) {
    const result = await upscaler.upscale(file, { model: "nearest", format });
    const { palette, frames } = await readIndexed(result.blob);
    assert.deepEqual([palette.slice(0, 15), frames], [PALETTE, 2]);
    assertWithin(
      0,
      readWithPillow(await bytesOf(result))!.frames[1]!,
      enlarged(readWithPillow(file)!.frames[1]!, 2),
    );
  }
});

test("nearest gives a palette up where it lacks a colour of the result", async () => {
  const file = saveIndexed("PNG", [40, 40], [sprite], PALETTE, { transparency: 0 });
  const corner = async (options: UpscaleOptions) =>
    pixelAt(
      readWithPillow(await bytesOf(await upscaler.upscale(file, { model: "nearest", ...options })))!.still,
      0,
      0,
    );
  assert.deepEqual(await corner({ alpha: "drop" }), [255, 0, 255, 255]);
  assert.deepEqual(await corner({ alpha: "drop", width: 80, height: 90, fit: "pad" }), [0, 0, 0, 255]);
});

test("a picture that wraps along one axis is the middle of a row or a column of itself", async () => {
  for (const [edges, across, down] of [
    ["wrap-x", 3, 1],
    ["wrap-y", 1, 3],
  ] as const) {
    for (const scale of [2, 3]) {
      const repeated = draw(40 * across, 40 * down, (x, y) => pixelAt(colours, x % 40, y % 40));
      const middle = crop(
        await run(repeated, { scale }),
        20 * (across - 1) * scale,
        20 * (down - 1) * scale,
        40 * scale,
        40 * scale,
      );
      assertWithin(1, await run(colours, { edges, scale }), middle);
      assert.ok(maxDifference(await run(colours, { edges: "wrap", scale }), middle) > 10);
    }
  }
});

test("TGA is written in grey, colour and with alpha, and stays TGA", async () => {
  for (const picture of [
    channels(colours, 0, 1),
    colours,
    withDisc(colours),
    channels(withDisc(colours), 2, 4),
  ]) {
    const file = await encodePng(picture);
    const tga = await upscaler.upscale(file, { model: "nearest", format: "tga", scale: 1 });
    const again = await upscaler.upscale(tga.blob, { model: "nearest", format: "same" });
    assert.deepEqual([again.blob.type, (await readIndexed(again.blob)).format], ["image/x-tga", "TGA"]);
    assertWithin(0, readWithPillow(await bytesOf(again))!.still, enlarged(readWithPillow(file)!.still, 2));
  }
});

test("upscalePixels says what it takes when it is given a file", async () => {
  for (const file of [new Blob(["x"]), new Uint8Array(4)])
    await assert.rejects(upscaler.upscalePixels(file as never), {
      code: "bad-option",
      message: /ImageData.*VideoFrame.*call upscale/,
    });
});
