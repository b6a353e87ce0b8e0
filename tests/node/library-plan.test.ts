import assert from "node:assert/strict";
import { test } from "node:test";
import { type NoiseLevel, outputSize } from "kakudai";
import { findModel } from "../../web/lib/api/catalogue.ts";
import { chooseChain, withAlpha } from "../../web/lib/worker/models/passes.ts";
import { RecentlyUsed } from "../../web/lib/worker/recently-used.ts";

const nameOf = (network?: { files: { path: string }[] }) =>
  network?.files[0]?.path.replace(/^.*\/|\.\w+$/g, "");

const CHAINS: [model: string, factor: number, noise: NoiseLevel, networks: string[]][] = [
  ["cunet", 2, 1, ["noise1_scale2.0x_model"]],
  ["cunet", 1.01, -1, ["scale2.0x_model"]],
  ["cunet", 2.01, 3, ["noise3_scale2.0x_model", "scale2.0x_model"]],
  ["cunet", 32, -1, Array(5).fill("scale2.0x_model")],
  ["cunet", 1, 2, ["noise2_model"]],
  ["cunet", 0.5, 0, ["noise0_model"]],
  ["cunet", 1, -1, []],
  ["upconv7-art", 1, 2, ["noise2_scale2.0x_model"]],
  ["lite", 4, 2, ["denoise-high", "scale2x"]],
  ["cugan", 2.5, 0, ["up3x-no-denoise"]],
  ["cugan", 4, 3, ["up4x-denoise3x"]],
  ["cugan", 3, 1, ["up2x-denoise1x", "up2x-conservative"]],
  ["cugan", 5, -1, ["up2x-conservative", "up3x-conservative"]],
  ["cugan", 9, 3, ["up3x-denoise3x", "up3x-conservative"]],
  ["swin-art", 3, 1, ["noise1_scale4x"]],
  ["swin-art", 8, 0, ["noise0_scale2x", "scale4x"]],
];

for (const [model, factor, noise, expected] of CHAINS) {
  test(`${model} at ${factor}× with noise ${noise} runs ${expected.join(", ") || "nothing"}`, () => {
    assert.deepEqual(chooseChain(findModel(model)!.networks, factor, noise).map(nameOf), expected);
  });
}

test("alpha takes the clean network of the pass's scale, and none at 1×", () => {
  const alphaOf = (model: string, factor: number) => {
    const { networks } = findModel(model)!;
    return nameOf(withAlpha(networks, chooseChain(networks, factor, 3)[0]!).alpha);
  };
  assert.equal(alphaOf("cugan", 3), "up3x-conservative");
  assert.equal(alphaOf("cunet", 1), undefined);
});

test("outputSize scales, or fits inside a box", () => {
  const picture = { width: 620, height: 413 };
  assert.deepEqual(outputSize(picture), { width: 1240, height: 826 });
  assert.deepEqual(outputSize(picture, { scale: 1.5 }), { width: 930, height: 620 });
  assert.deepEqual(outputSize(picture, { width: 800 }), { width: 800, height: 533 });
  assert.deepEqual(outputSize(picture, { width: 800, height: 400 }), { width: 600, height: 400 });
  assert.deepEqual(outputSize({ width: 1000, height: 1 }, { width: 10 }), { width: 10, height: 1 });
  assert.deepEqual(outputSize(picture, { scale: 3, region: { x: 5, y: 5, width: 10, height: 7 } }), {
    width: 30,
    height: 21,
  });
});

test("a target width is met exactly, whatever the picture's", () => {
  for (let width = 1; width < 3000; width++)
    assert.equal(outputSize({ width, height: 7 }, { width: 801 }).width, 801);
});

test("trimming keeps what is needed, and the latest of the rest that fit", () => {
  const freed: string[] = [];
  const kept = new RecentlyUsed<string>(10, (value) => freed.push(value));
  for (const [key, bytes] of Object.entries({ needed: 99, old: 6, older: 6, huge: 11 }))
    kept.add(key, key, bytes);
  kept.get("old");
  kept.trim([{ key: "needed" }]);
  assert.deepEqual(freed, ["huge", "older"]);
  assert.deepEqual([kept.get("needed"), kept.get("old"), kept.get("huge")], ["needed", "old", undefined]);
});
