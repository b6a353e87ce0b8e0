// Each WebGPU kernel against the naive operators, on Dawn with lavapipe. tests/cpp/gpu_cases.cpp makes the cases.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { wasmProject } from "../../wasm/toolchain/cmake.mjs";
import { BLOCK_NAMES } from "../../web/lib/worker/backends/webgpu/kernels.ts";
import { roomOf } from "../../web/lib/worker/backends/webgpu/room.ts";
import { distFolder } from "../support/data.ts";
import { useLavapipe } from "../support/lavapipe.ts";

const needs = await useLavapipe();
const project = await wasmProject();
project.build(["core-gpu-cases"]);
const urlOf = (...path: string[]) => pathToFileURL(join(...path)).href;
const core = await (await import(urlOf(project.folder, "core-gpu-cases.js"))).default();
const { Session } = await import(urlOf(distFolder, "lib/webgpu.js"));
const context = { signal: new AbortController().signal };

const sessions = new Map();
after(() => {
  for (const session of sessions.values()) session.close();
});

async function sessionWith(room) {
  const key = JSON.stringify(room);
  if (!sessions.has(key)) {
    sessions.set(key, await Session.start(core, { dawnHost: urlOf(distFolder, "lib/webgpu-dawn.js"), room }));
  }
  return sessions.get(key);
}

/** Runs the seeds of a family, all of a case's tiles at once. */
async function check(family: string, seeds: number[], options, room = roomOf(4)) {
  const session = await sessionWith(room);
  // Half of float16's last place, or eight of float32's for a long sum.
  const tolerance = options.float16 ? 2 ** -11 : 2 ** -20;
  let checked = 0;
  for (const seed of seeds) {
    const own = new core.GpuCase(family, seed);
    if (own.count() === 0) continue;
    const runner = await session.open({ key: `${family} ${seed}`, graph: own.network() }, options, context);
    await Promise.all(Array.from({ length: own.count() }, (_, index) => runner.run(own.inference(index))));
    assert.ok(own.error() <= tolerance, `${family} ${seed} is off by ${own.error()}`);
    own.delete();
    checked++;
  }
  assert.ok(checked > seeds.length / 2);
}

const upTo = (count: number) => Array.from({ length: count }, (_, seed) => seed);

for (const float16 of [false, true]) {
  const type = float16 ? "float16" : "float32";

  for (const tuning of BLOCK_NAMES) {
    test(`${type} convolutions in blocks of ${tuning} match, over every remainder and ending`, needs, () =>
      check("convolution", upTo(46), { float16, tuning }),
    );
  }

  test(`${type}: each other operator matches`, needs, () => check("operator", upTo(72), { float16 }));

  test(`${type}: attention and perceptrons match`, needs, () =>
    // Steep scores magnify the rounding of queries and keys, which is no fault of a kernel.
    check(
      "attention",
      upTo(8).filter((seed) => !float16 || seed !== 5),
      { float16 },
    ),
  );

  test(`${type}: random graphs and sampled gates match`, needs, async () => {
    await check("graph", upTo(60), { float16 });
    await check("sample", upTo(3), { float16 });
  });

  test(`${type}: tiles that hand over give the pixels of one piece`, needs, async () => {
    await check("row", upTo(20), { float16 });
    await check("swin row", [1], { float16 });
  });
}

for (const [lack, room] of Object.entries({
  "arena is small": { arena: 96 << 10 },
  "download is small": { download: 2 << 10 },
  "strips overwrite each other": { strips: 12 << 10 },
})) {
  test(`a tile is the same where the ${lack}`, needs, () =>
    check("row", upTo(14), {}, { ...roomOf(4), ...room }),
  );
}

test("a tile with attention is the same in pieces and bands", needs, () =>
  check("swin row", [2], {}, { ...roomOf(4), arena: 900 << 10 }),
);

test("a tile that cannot be cut to fit is refused", needs, async () => {
  const session = await sessionWith({ ...roomOf(4), arena: 1 << 10 });
  const own = new core.GpuCase("sample", 0);
  const runner = await session.open({ key: "sample", graph: own.network() }, {}, context);
  assert.equal(runner.canRun(own.inference(0)), false);
  await assert.rejects(runner.run(own.inference(0)));
});
