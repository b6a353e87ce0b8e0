import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import type { UpscaleOptions } from "kakudai";
import sharp from "sharp";
import { runCommand } from "../support/command.ts";
import { skipUnless, testData, testModel } from "../support/data.ts";
import { folderWith } from "../support/folders.ts";
import { assertWithin, upscalePixels } from "../support/model-jobs.ts";
import { crop, decode, encodePng, pattern, psnr } from "../support/pictures.ts";
import { sharedUpscaler } from "../support/upscaler.ts";

const upscaler = await sharedUpscaler();
const input = testData("reference/input.png");
const weights = testModel("realesrgan");
const skip = skipUnless(input, weights);

const reference = (name: string) => decode(testData(`reference/realesrgan/${name}.png`).path);

const EXACT: Record<string, UpscaleOptions> = {
  RealESRGAN_General_WDN_x4_v3: { model: "realesr-general", noise: -1, scale: 4 },
  RealESRGAN_General_x4_v3: { model: "realesr-general", noise: 3, scale: 4 },
  "realesr-animevideov3-x2": { model: "realesr-video", scale: 2 },
  "realesr-animevideov3-x3": { model: "realesr-video", scale: 3 },
  "realesr-animevideov3-x4": { model: "realesr-video", scale: 4 },
};

for (const [name, options] of Object.entries(EXACT)) {
  test(`${name} is within 1 level of ncnn, in one piece and in tiles`, { skip }, async () => {
    const picture = await decode(input.path);
    const whole = await upscalePixels(upscaler, picture, options);
    assert.deepEqual([whole.backend, whole.notices], ["engine", []]);
    assertWithin(1, whole.pixels, await reference(name));
    assertWithin(1, (await upscalePixels(upscaler, picture, { ...options, tile: 40 })).pixels, whole.pixels);
  });
}

for (const [name, model] of [
  ["realesrgan-x4plus-anime", "realesrgan-anime"],
  ["realesrgan-x4plus", "realesrgan-photo"],
] as const) {
  test(`${name} is within 1 level of ncnn, given the same border`, { skip }, async () => {
    // These reach further than any border. The reference has one of 40 pixels, and a job adds 16.
    const more = 40 - 16;
    const padded = await sharp(input.path)
      .extend({ top: more, left: more, bottom: more, right: more, extendWith: "copy" })
      .toBuffer();
    const { pixels } = await upscalePixels(upscaler, await decode(padded), { model, scale: 4, tile: 256 });
    const expected = await reference(name);
    assertWithin(1, crop(pixels, 4 * more, 4 * more, expected.width, expected.height), expected);
  });
}

test("each noise level of realesr-general is a step from one file to the other", { skip }, async () => {
  const picture = crop(await decode(input.path), 10, 10, 24, 24);
  const results = [];
  for (const noise of [-1, 0, 1, 2, 3] as const) {
    results.push(await upscalePixels(upscaler, picture, { model: "realesr-general", noise, scale: 4 }));
    assert.equal(results.at(-1)!.noise, noise);
  }
  const [weakest, strongest] = [results[0]!.pixels, results[4]!.pixels];
  for (const [index, { pixels }] of results.slice(1).entries()) {
    assert.ok(psnr(pixels, weakest) < psnr(results[index]!.pixels, weakest));
    assert.ok(psnr(pixels, strongest) > psnr(results[index]!.pixels, strongest));
  }
});

test("a model without noise levels takes a JPEG, and any scale", { skip }, async () => {
  for (const scale of [1, 1.5, 5]) {
    const result = await upscalePixels(upscaler, pattern(10, 8), { model: "realesr-video", noise: 2, scale });
    assert.deepEqual([result.width, result.noise], [10 * scale, -1]);
  }
});

test("realesrgan-ncnn-vulkan's command lines work", { skip }, async () => {
  const picture = pattern(12, 10);
  const video = (end: string) => readFileSync(`${weights.path}/realesr-animevideov3-x2.${end}`);
  const cwd = folderWith({
    "a.png": await encodePng(picture),
    "own/2xMine.param": video("param"),
    "own/2xMine.bin": video("bin"),
  });
  const env = { KAKUDAI_MODELS: testModel("").path };
  for (const [flags, model, scale] of [
    ["-n realesrgan-x4plus-anime -t 0 -g -1 -j 1:2:2 -f png", "realesrgan-anime", 4],
    ["-n realesr-animevideov3 -s 3", "realesr-video", 3],
    ["-n 2xMine -m own -s 2", "realesr-video", 2],
  ] as const) {
    const { status, stderr } = await runCommand(`-i a.png -o b.png ${flags}`, { cwd, env });
    assert.equal(status, 0, stderr);
    assertWithin(
      1,
      await decode(`${cwd}/b.png`),
      (await upscalePixels(upscaler, picture, { model, scale })).pixels,
    );
  }
  const { status, stderr } = await runCommand("-i a.png -o c.png -n realesrgan-x5", { cwd, env });
  assert.equal(status, 2);
  assert.match(stderr, /realesrgan-x4plus/);
});
