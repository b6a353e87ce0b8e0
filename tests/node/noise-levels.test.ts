// What a noise level means for each model, and saying so.
import assert from "node:assert/strict";
import { test } from "node:test";
import { noiseKind, type UpscaleOptions } from "kakudai";
import { runCommand } from "../support/command.ts";
import { testModel } from "../support/data.ts";
import { folderWith } from "../support/folders.ts";
import { encodePng, pattern, toSharp } from "../support/pictures.ts";
import { sharedUpscaler } from "../support/upscaler.ts";
import { userNetwork } from "../support/user-networks.ts";

const upscaler = await sharedUpscaler();
const png = await encodePng(pattern(8, 8));
const poorJpeg = await toSharp(pattern(8, 8)).jpeg({ quality: 20 }).toBuffer();

test("each model's levels are named for what runs", () => {
  for (const [model, kinds] of Object.entries({
    cunet: "none graded graded graded graded",
    cugan: "conservative none graded graded graded",
    "realesr-general": "weakest-mix mix mix mix stock",
    "realesr-video": "fixed fixed fixed fixed fixed",
    "mine.onnx": "fixed fixed fixed fixed fixed",
    nearest: "none none none none none",
  })) {
    assert.equal(([-1, 0, 1, 2, 3] as const).map((level) => noiseKind(model, level)).join(" "), kinds);
  }
});

async function noticesFor(options: UpscaleOptions, picture: Uint8Array = png) {
  return (await upscaler.upscale(picture, options)).notices.filter(({ code }) => code === "noise-ignored");
}

for (const [name, model, skip] of [
  ["nearest", "nearest", false],
  ["mine.onnx", { ...userNetwork(), name: "mine.onnx" }, false],
  ["realesr-video", "realesr-video", testModel("realesrgan/realesr-animevideov3-x2.bin").skip],
] as const) {
  test(`${name} tells that it ignores a level, but only one that was asked for`, { skip }, async () => {
    assert.deepEqual(await noticesFor({ model, noise: 0 }), [
      {
        code: "noise-ignored",
        message: `Noise level 0 was ignored, because the model ${name} has no levels.`,
      },
    ]);
    assert.deepEqual(await noticesFor({ model, noise: -1 }), []);
    assert.notEqual((await upscaler.inspect(poorJpeg)).noise, -1);
    assert.deepEqual(await noticesFor({ model }, poorJpeg), []);
  });
}

test("a model with levels ignores none", async () => {
  assert.deepEqual(await noticesFor({ model: "lite", noise: 2 }), []);
});

test("-v says what ran", { skip: testModel("realcugan/models-se").skip }, async () => {
  const options = { cwd: folderWith({ "a.png": png }), env: { KAKUDAI_MODELS: process.env.KAKUDAI_MODELS } };
  const said = async (flags: string) =>
    (await runCommand(`-v -i a.png -o b.png -m cugan ${flags}`, options)).stderr;
  assert.match(await said("-n -1"), /cugan, noise -1 \(conservative\)/);
  assert.match(await said("-n 0"), /cugan, noise 0 \(none\)/);
  assert.match(await said("-n -1 -s 1"), /cugan, noise -1 \(none\)/);
});

test("models list tells of the levels that are not what their numbers suggest", async () => {
  const lines = `${(await runCommand("models list")).stdout}`.matchAll(/^(\S+) .*\n +Noise levels: (.*)/gm);
  assert.deepEqual(
    [...lines].map((line) => line.slice(1)),
    [
      ["cugan", "-1 conservative, 0 none"],
      ["realesr-general", "-1 weakest-mix, 0 mix, 1 mix, 2 mix, 3 stock"],
    ],
  );
});
