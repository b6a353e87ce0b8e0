// Each WebGPU kernel against the naive operators, on Dawn with lavapipe. tests/cpp/gpu_cases.cpp makes the cases.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { wasmProject } from "../../wasm/toolchain/cmake.mjs";
import { ALL_SECTIONS } from "../../web/lib/worker/backends/backend.ts";
import { capacityOf } from "../../web/lib/worker/backends/webgpu/capacity.ts";
import { CANDIDATES, FLOAT16_CANDIDATES } from "../../web/lib/worker/backends/webgpu/kernels.ts";
import { distFolder } from "../support/data.ts";
import { useLavapipe } from "../support/lavapipe.ts";

const needs = await useLavapipe();
// Compiling takes far longer than running here.
process.env.GALLIVM_PERF = "nopt";
const project = await wasmProject();
project.build(["core-gpu-cases"]);
const urlOf = (...path: string[]) => pathToFileURL(join(...path)).href;
const core = await (await import(urlOf(project.folder, "core-gpu-cases.js"))).default();
core.startPool(1);
const { GpuExecutor } = await import(urlOf(distFolder, "lib/webgpu.js"));
const context = { signal: new AbortController().signal };

const executors = new Map();
after(() => {
  for (const executor of executors.values()) executor.close();
});

async function executorWith(capacity) {
  const key = JSON.stringify(capacity);
  if (!executors.has(key)) {
    executors.set(
      key,
      await GpuExecutor.start(core, { dawnHost: urlOf(distFolder, "lib/webgpu-dawn.js"), capacity }),
    );
  }
  return executors.get(key);
}

/** Runs the seeds of a family, all of a case's tiles at once. */
async function check(family: string, seeds: number[], options, capacity = capacityOf(4)) {
  const executor = await executorWith(capacity);
  // Half of float16's last place, or eight of float32's for a long sum.
  const tolerance = options.tolerance ?? (options.float16 ? 2 ** -11 : 2 ** -20);
  let checked = 0;
  for (const seed of seeds) {
    const own = new core.GpuCase(family, seed);
    if (own.count() === 0) continue;
    const runner = await executor.open({ key: `${family} ${seed}`, graph: own.network() }, options, context);
    await Promise.all(Array.from({ length: own.count() }, (_, index) => runner.run(own.inference(index))));
    assert.ok(own.error() <= tolerance, `${family} ${seed} is off by ${own.error()}`);
    own[Symbol.dispose]();
    checked++;
  }
  assert.ok(checked > seeds.length / 2);
}

const upTo = (count: number) => Array.from({ length: count }, (_, seed) => seed);

/**
 * Nearly every seed compiles a pipeline, which takes most of the time. So variants of one loop share the seeds out. Each sixth
 * of them has all seven shapes of filter.
 */
const sixthOfSeeds = (share: number) => upTo(46).filter((seed) => seed % 6 === share % 6);

const untuned = { float32: {}, float16: {} };
const everywhere = (type: string, name: string) => ({
  ...untuned,
  [type]: { wide: name, filter: name, linear: name },
});
const winograd = (name: string) => ({ ...untuned, float32: { winograd: name } });

for (const float16 of [false, true]) {
  const type = float16 ? "float16" : "float32";

  for (const [index, name] of Object.keys(CANDIDATES).entries()) {
    test(`${type} maps: convolutions as "${name}" match, over every remainder and ending`, needs, () =>
      check("convolution", index === 0 && !float16 ? upTo(46) : sixthOfSeeds(index + 3 * Number(float16)), {
        float16,
        tuning: everywhere("float32", name),
      }),
    );

    // The transforms multiply by up to 8 on the way out, in both directions, and the rounding with them.
    test(`${type} maps: Winograd with its product as "${name}" matches`, needs, () =>
      check("wide", upTo(name === "4x16" ? 18 : 4), {
        float16,
        tuning: winograd(name),
        tolerance: float16 ? undefined : 2 ** -17,
      }),
    );
  }

  // Both factors are rounded, and then each of about 36 steps of a short sum.
  for (const [index, name] of FLOAT16_CANDIDATES.entries()) {
    test(`${type} maps: convolutions as "${name}" match with float16 products`, needs, async () => {
      const options = {
        float16,
        tuning: everywhere("float16", name),
        float16Sections: ALL_SECTIONS,
        tolerance: 2 ** -10,
      };
      // These compile ten times as slowly, so the two types of maps share the shapes out.
      const seeds = sixthOfSeeds(index).filter((_, place) => place % 2 === Number(float16));
      await check("convolution", seeds, options);
      if (index === 0 && float16) await check("wide", [0], options);
    });
  }

  test(`${type}: each other operator matches`, needs, () => check("operator", upTo(72), { float16 }));

  test(`${type}: samples at offsets, Mish and roots match`, needs, () =>
    check("offsets", upTo(12), { float16 }),
  );

  test(`${type}: attention in any window matches`, needs, () => check("any window", upTo(36), { float16 }));

  test(`${type}: attention across channels matches`, needs, () => check("channels", upTo(12), { float16 }));

  test(`${type}: operators on the whole map match`, needs, () => check("whole map", upTo(12), { float16 }));

  test(`${type}: attention and perceptrons match`, needs, () => check("attention", upTo(8), { float16 }));

  // Scores 30 times as steep magnify the rounding of stored queries and keys as much.
  test(`${type}: attention with steep scores matches`, needs, () =>
    check("steep attention", [5], { float16, tolerance: float16 ? 30 * 2 ** -11 : undefined }),
  );

  test(`${type}: random graphs and sampled gates match`, needs, async () => {
    await check("graph", upTo(60), { float16 });
    await check("sample", upTo(3), { float16 });
  });

  test(`${type}: tiles that hand over give the pixels of one piece`, needs, async () => {
    await check("row", upTo(20), { float16 });
    await check("swin row", [1], { float16 });
  });

  test(`${type}: a tile of one colour is computed once and repeated`, needs, () =>
    check("flat row", upTo(20), { float16 }),
  );
}

for (const [lack, capacity] of Object.entries({
  "arena is small": { arena: 96 << 10 },
  "download is small": { download: 2 << 10 },
  "strips overwrite each other": { strips: 12 << 10 },
})) {
  test(`a tile is the same where the ${lack}`, needs, () =>
    check("row", upTo(14), {}, { ...capacityOf(4), ...capacity }),
  );
}

test("Winograd is the same in bands, and gives way where the scratch is too small", needs, async () => {
  for (const scratch of [240 << 10, 64 << 10])
    await check(
      "wide",
      upTo(6),
      { tuning: winograd("4x16"), tolerance: 2 ** -17 },
      { ...capacityOf(4), scratch },
    );
});

test("a tile with attention is the same in pieces and bands", needs, () =>
  check("swin row", [2], {}, { ...capacityOf(4), arena: 900 << 10 }),
);

test("a tile that cannot be cut to fit is refused", needs, async () => {
  const executor = await executorWith({ ...capacityOf(4), arena: 1 << 10 });
  const own = new core.GpuCase("sample", 0);
  const runner = await executor.open({ key: "sample", graph: own.network() }, {}, context);
  assert.equal(runner.canRun(own.inference(0)), false);
  await assert.rejects(runner.run(own.inference(0)));
});
