// A NaN or an infinity in any tile fails the job.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import type { BackendName, UserModel } from "kakudai";
import {
  BROKEN_NETWORKS,
  beyondFloat16,
  grey,
  orangeCorner,
  wideAndBroken,
} from "../support/broken-networks.ts";
import { runCommand } from "../support/command.ts";
import { testData } from "../support/data.ts";
import { filesUnder, folderWith } from "../support/folders.ts";
import { useLavapipe } from "../support/lavapipe.ts";
import { decode, encodePng, maxDifference, type Pixels } from "../support/pictures.ts";
import { scratchFolder } from "../support/scratch.ts";
import { bytesOf, sharedUpscaler } from "../support/upscaler.ts";

const needsGpu = await useLavapipe();
process.env.XDG_CACHE_HOME = scratchFolder();
const upscaler = await sharedUpscaler();

const upscale = async (picture: Pixels, model: UserModel | "nearest", backend?: BackendName) =>
  upscaler.upscale(await encodePng(picture), { model, backend, tile: 24 });

async function assertEnlarged(picture: Pixels, result: { blob: Blob }) {
  const expected = await decode(await bytesOf(await upscale(picture, "nearest")));
  assert.ok(maxDifference(await decode(await bytesOf(result)), expected) <= 1);
}

for (const backend of ["engine", "ort-wasm", "webgpu"] as const) {
  for (const model of [...BROKEN_NETWORKS, ...(backend === "webgpu" ? [] : [wideAndBroken])]) {
    test(
      `${model.name} fails on ${backend}, and the next job works`,
      backend === "webgpu" ? needsGpu : {},
      async () => {
        await assert.rejects(upscale(orangeCorner, model, backend), {
          code: "unsupported-model",
          message: RegExp(`model ${model.name} gave values that are not numbers`),
        });
        await assertEnlarged(grey, await upscale(grey, model, backend));
      },
    );
  }
}

test("a sound model that overflows float16 on one picture is finished in float32", needsGpu, async () => {
  assert.equal((await upscale(grey, beyondFloat16, "webgpu")).backend, "webgpu");
  const result = await upscale(orangeCorner, beyondFloat16, "webgpu");
  assert.deepEqual([result.backend, result.notices], ["webgpu", []]);
  await assertEnlarged(orangeCorner, result);
});

const faults = testData("faults");
test("the command names the picture and the model, and writes nothing", { skip: faults.skip }, async () => {
  const names = ["half-white.png", "nan-on-white.onnx"];
  const cwd = folderWith(
    Object.fromEntries(names.map((name) => [name, readFileSync(`${faults.path}/${name}`)])),
  );
  const { status, stderr } = await runCommand("-i half-white.png -o out.png -m nan-on-white.onnx", { cwd });
  assert.match(stderr, /half-white.png: The model nan-on-white.onnx gave values that are not numbers/);
  assert.deepEqual([status, filesUnder(cwd)], [1, names]);
});
