// Whole jobs on our WebGPU kernels in Node, through Dawn and lavapipe.
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import type { UpscaleOptions } from "kakudai";
import { openProfileStore } from "../../web/lib/worker/backends/dispatch/profile-store.ts";
import { Pacer } from "../../web/lib/worker/backends/webgpu/pacer.ts";
import { runCommand } from "../support/command.ts";
import { distFolder, testModel } from "../support/data.ts";
import { filesUnder, folderWith } from "../support/folders.ts";
import { dawnProcesses, useLavapipe } from "../support/lavapipe.ts";
import { FAMILIES } from "../support/model-families.ts";
import { onnxFile } from "../support/onnx-builder.ts";
import {
  decode,
  draw,
  encodePng,
  inkLines,
  maxDifference,
  type Pixels,
  pattern,
} from "../support/pictures.ts";
import { standIn, standIns } from "../support/stand-ins.ts";
import { bytesOf, sharedUpscaler, withUpscaler } from "../support/upscaler.ts";
import { userNetwork } from "../support/user-networks.ts";

const needs = await useLavapipe();
process.env.XDG_CACHE_HOME = folderWith({});
const upscaler = await sharedUpscaler();
const small = await encodePng(pattern(40, 30));
const onGpu = { model: "lite", backend: "webgpu" } as const;

async function assertAsEngine(picture: Pixels, options: UpscaleOptions, backend = "webgpu") {
  const file = await encodePng(picture);
  const result = await upscaler.upscale(file, { ...options, backend: "webgpu" });
  // Made-up weights give odd pictures.
  assert.deepEqual(
    [result.backend, result.notices.map(({ code }) => code).filter((code) => code !== "odd-model")],
    [backend, backend === "webgpu" ? [] : ["gpu-fallback"]],
  );
  const { model, scale, tta, edges, region } = options;
  const expected = await upscaler.upscale(file, { model, scale, tta, edges, region });
  assert.ok(maxDifference(await decode(await bytesOf(result)), await decode(await bytesOf(expected))) <= 1);
  return result;
}

test(
  "the picture is the engine's at any tile size, with alpha, TTA, wrapping and several passes",
  needs,
  async () => {
    const clear = draw(45, 31, (x, y) => [5 * x, 8 * y, 90, x < 12 ? 0 : Math.min(255, 9 * y)]);
    for (const options of [
      {},
      { tile: 7 },
      { tile: 20, scale: 4 },
      { tta: 8, tile: 24 },
      { edges: "wrap" },
    ] as const) {
      assert.match((await assertAsEngine(clear, { model: "lite", ...options })).gpu!, /llvmpipe/);
    }
  },
);

for (const [family, build] of Object.entries(FAMILIES)) {
  test(`a network of the kind "${family}" gives the engine's picture`, needs, async () => {
    await assertAsEngine(pattern(30, 22), { model: { onnx: onnxFile(build) }, tile: 20 });
  });
}

for (const [model, folder] of [
  ["cunet", "waifu2x"],
  ["cugan", "realcugan"],
  ["upconv7-art", "waifu2x"],
] as const) {
  test(`${model} gives the engine's picture`, { skip: needs.skip || testModel(folder).skip }, async () => {
    await assertAsEngine(inkLines(56, 32), { model, tile: 32 });
  });
}

test("swin_unet gives the engine's picture across tiles", { skip: needs.skip || standIns.skip }, async () => {
  await assertAsEngine(inkLines(96, 48), { model: { onnx: standIn("art/scale2x") }, tile: 48 });
});

test("a model that only ONNX Runtime runs says so", needs, async () => {
  const { notices } = await assertAsEngine(
    pattern(20, 20),
    { model: userNetwork({ foreign: true }) },
    "ort-wasm",
  );
  assert.match(notices[0]!.message, /only ONNX Runtime/);
});

test(
  "a driver that dies in a job costs nothing but time, and the next job has a new device",
  needs,
  async () => {
    let tiles = 0;
    const onTile = () => {
      if (++tiles === 3) for (const id of dawnProcesses()) process.kill(id, "SIGKILL");
    };
    await assertAsEngine(pattern(120, 90), { model: "lite", tile: 12, onTile }, "engine");
    await assertAsEngine(pattern(40, 30), { model: "lite" });
  },
);

test("a job can be cancelled, and an upscaler disposed of, while the GPU works", needs, async () => {
  const large = await encodePng(pattern(900, 700));
  const before = dawnProcesses().length;
  await withUpscaler({ threads: 1 }, async (own) => {
    const canceller = new AbortController();
    const whenBusy =
      (act: () => void) =>
      ({ stage, fraction }) =>
        stage === "infer" && fraction > 0 && act();
    const cancelled = own.upscale(large, {
      ...onGpu,
      signal: canceller.signal,
      onProgress: whenBusy(() => canceller.abort()),
    });
    await assert.rejects(cancelled, { name: "AbortError" });
    assert.equal((await own.upscale(small, onGpu)).backend, "webgpu");
    await assert.rejects(own.upscale(large, { ...onGpu, onProgress: whenBusy(own.dispose) }), {
      code: "disposed",
    });
  });
  while (dawnProcesses().length > before) await sleep(50);
});

test("auto never takes a software adapter", needs, async () => {
  await upscaler.prepare({ model: "lite" });
  const { backend, whyNoGpu } = await upscaler.upscale(small, { model: "lite" });
  assert.equal(backend, "engine");
  assert.match(whyNoGpu!, /llvmpipe.* is only software/);
});

test("-v says once why no GPU was used", async () => {
  const { stderr } = await runCommand("-i in -o out -m lite -v -g -1", {
    cwd: folderWith({ "in/a.png": small, "in/b.png": small }),
  });
  assert.deepEqual(stderr.match(/No GPU.*/g), ["No GPU was used: it is turned off"]);
});

test("in Node, a profile is a file in the cache, and replaces an earlier release's verdicts", async () => {
  const cache = folderWith({ "kakudai/gpu-v1/webgpu/2/lite-2x.json": "{}" });
  process.env.XDG_CACHE_HOME = cache;
  const store = await openProfileStore();
  await store.write("webgpu/acme/2/lite-2x", { measuredOn: "acme" });
  assert.deepEqual(await store.read("webgpu/acme/2/lite-2x"), { measuredOn: "acme" });
  assert.deepEqual(filesUnder(cache), ["kakudai/gpu-profiles-v1/webgpu/acme/2/lite-2x.json"]);
});

test("-g 0 asks for the GPU, and the command succeeds with a notice where there is none", needs, async () => {
  const run = async (flags: string, env = {}) => {
    const { status, stderr, records } = await runCommand(`-i in.png -o out.png -m lite --json ${flags}`, {
      cwd: folderWith({ "in.png": small }),
      env,
    });
    return [status, records()[0].backend, stderr];
  };
  assert.deepEqual(await run("-g 0"), [0, "webgpu", ""]);
  assert.deepEqual(await run("-g -1"), [0, "engine", ""]);
  assert.deepEqual(await run("-g 0 --backend engine"), [0, "engine", ""]);
  assert.deepEqual(await run("-g 0", { VK_DRIVER_FILES: "/no/such/driver" }), [
    0,
    "engine",
    "in.png: WebGPU failed (there is no WebGPU adapter here), so the work was done on the CPU.\n",
  ]);
});

test("without the optional package, the notice names it", async () => {
  const folder = folderWith({ "package.json": '{ "type": "module" }' });
  cpSync(join(distFolder, "lib"), folder, { recursive: true, filter: (path) => !path.includes("/ort-") });
  const own = await (await import(join(folder, "kakudai.js"))).createUpscaler({ threads: 1 });
  const { backend, notices } = await own.upscale(small, onGpu);
  await own.dispose();
  assert.equal(backend, "engine");
  assert.match(notices[0].message, /the npm package "webgpu" is not installed/);
});

test("submissions grow or shrink to about 100 ms of a device's work", async (t) => {
  let clock = 0;
  t.mock.method(performance, "now", () => clock);
  const pacer = new Pacer();
  for (const speed of [5e9, 2e7]) {
    const times: number[] = [];
    for (let count = 0; count < 30; count++) {
      const work = pacer.budget;
      times.push(work / speed);
      pacer.watch(Promise.resolve(), work);
      clock += work / speed;
      await pacer.whenIdle();
    }
    assert.ok(Math.abs(times.at(-1)! - 100) < 10, times.join());
    if (speed > 1e9) assert.ok(Math.max(...times) < 110, times.join());
  }
});
