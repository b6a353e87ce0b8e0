// Our own WebGPU back end, on SwiftShader in Chromium and on lavapipe in Firefox.
import { expect, type Page } from "@playwright/test";
import { testModel } from "../support/data.ts";
import { test } from "../support/library-site.ts";
import { pattern } from "../support/pictures.ts";
import { beforeWorker, GLUE_EXPORT, type Sabotage } from "../support/sabotage.ts";
import { firstStage, standIns } from "../support/stand-ins.ts";
import { userNetwork } from "../support/user-networks.ts";
import { expectSame, onRead, ortFiles, withSoftwareAdapter } from "./gpu-support.ts";

test.use(withSoftwareAdapter);

const small = { model: userNetwork() };
const onGpu = { ...small, backend: "webgpu", tile: 10 } as const;
const ownFiles = (requests: string[]) => requests.filter((path) => path.includes("/webgpu"));

test("without an adapter, the job runs on the CPU with a notice", async ({ site }) => {
  site.sabotage = beforeWorker("if (globalThis.GPU) GPU.prototype.requestAdapter = async () => null;");
  await site.start();
  const expected = await site.upscale(small);
  expect(ownFiles(site.server.requests)).toEqual([]);
  await expectSame(await site.upscale(onGpu), expected, "engine", ["gpu-fallback"]);
});

test.describe("on a software WebGPU adapter", () => {
  test.describe.configure({ timeout: 600_000 });

  test("cunet and swin_unet's blocks give the engine's picture, with no ONNX Runtime", async ({ site }) => {
    const skip = testModel("waifu2x").skip || standIns.skip;
    test.skip(!!skip, `${skip}`);
    site.overrides.set("art/scale2x.onnx", (_, response) => response.end(firstStage()));
    await site.start({ threads: 2 });
    for (const model of ["cunet", "swin-art"] as const) {
      const run = (backend: "webgpu" | "engine") =>
        site.upscale({ model, backend, tile: 12 }, pattern(24, 12));
      await expectSame(await run("webgpu"), await run("engine"), "webgpu");
    }
    expect(ortFiles(site.server.requests)).toEqual([]);
  });

  const COUNTING = `
    let counts = {}, out = 0;
    const add = (name, amount = 1) => { counts[name] = (counts[name] ?? 0) + amount; };
    const watch = (type, method, note) => {
      const original = type.prototype[method];
      type.prototype[method] = function (...args) { const result = original.apply(this, args); note(args, result); return result; };
    };
    for (const method of ["createBuffer", "createBindGroup", "createShaderModule", "createComputePipelineAsync"])
      watch(GPUDevice, method, () => add("made"));
    let kernel;
    watch(GPUDevice, "createComputePipelineAsync", ([{ compute }], made) => made.then((pipeline) => { pipeline.label = compute.entryPoint; }));
    watch(GPUComputePassEncoder, "setPipeline", ([pipeline]) => { kernel = pipeline.label; });
    watch(GPUComputePassEncoder, "dispatchWorkgroups", () => add(kernel));
    watch(GPUQueue, "writeBuffer", ([, , data]) => { add("uploads"); add("bytesUp", data.byteLength); });
    watch(GPUBuffer, "mapAsync", ([, , bytes], mapped) => {
      add("readBacks"); add("bytesDown", bytes);
      counts.mostOut = Math.max(counts.mostOut ?? 0, ++out);
      mapped.then(() => out--);
    });
    const channel = new BroadcastChannel("counts");
    channel.onmessage = () => { channel.postMessage(counts); counts = {}; };`;
  const takeCounts = (page: Page) =>
    page.evaluate(() => {
      const channel = new BroadcastChannel("counts");
      channel.postMessage("take");
      return new Promise<Record<string, number>>(
        (resolve) => (channel.onmessage = ({ data }) => resolve(data)),
      );
    });

  test("a tile is one upload and one read-back, and a new size makes nothing", async ({ site, page }) => {
    site.sabotage = beforeWorker(COUNTING);
    await site.start({ threads: 2 });
    await site.upscale(onGpu, pattern(9, 9));
    expect((await takeCounts(page)).made).toBeGreaterThan(0);

    await site.upscale({ ...onGpu, tile: 16 }, pattern(48, 16));
    const { bytesUp, ...counts } = await takeCounts(page);
    // Four convolutions, a product with its constant, a resize and a sum. Up to four maps cross each border.
    const perTile = { input: 1, convolve: 4, constant: 1, binary: 2, resize: 1, storePacked: 1 };
    const kernels = {
      ...Object.fromEntries(Object.entries(perTile).map(([name, count]) => [name, 3 * count])),
      leave: 7,
      take: 7,
    };
    const dispatches = Object.values(kernels).reduce((sum, count) => sum + count);
    // Nothing comes back but a word for each pixel and each tile's status.
    expect(counts).toEqual({
      ...kernels,
      uploads: 3,
      readBacks: 3,
      bytesDown: 4 * (96 * 32 + 3),
      mostOut: 2,
    });
    expect(bytesUp).toBeLessThanOrEqual(3 * 4 * 22 * 22 * 3 + 512 * (dispatches + 3));
  });

  const WRONG = `const { getMappedRange } = GPUBuffer.prototype;
    GPUBuffer.prototype.getMappedRange = function (...args) {
      const range = getMappedRange.apply(this, args);
      if (range.byteLength > 4096) new Float32Array(range)[1] += 0.02;
      return range;
    };`;
  /** Acts at the third of the job's tiles, which all have this size. */
  const inJob = (action: string) =>
    onRead(`if (args[2] === 4 * (20 * 20 + 1) && (self.tiles = (self.tiles ?? 0) + 1) === 3) ${action}`);
  const NO_MEMORY = `const { createBuffer } = GPUDevice.prototype;
    let refused = false;
    GPUDevice.prototype.createBuffer = function (wish) {
      const refuses = wish.size >= 2 ** 26 && !refused;
      refused ||= refuses;
      return createBuffer.call(this, refuses ? { ...wish, size: 2 ** 40 } : wish);
    };`;

  for (const [fault, code, next] of [
    ["a lost device", inJob("device.destroy()"), "webgpu"],
    ["a failed command", inJob("device.createBuffer({ size: 4, usage: 0 })"), "webgpu"],
    ["a failed allocation", NO_MEMORY, "webgpu"],
    ["a wrong test tile", WRONG, "engine"],
  ] as const) {
    test(`after ${fault} the CPU finishes the job, and the next runs on ${next}`, async ({ site }) => {
      site.sabotage = beforeWorker(code);
      await site.start({ threads: 2 });
      const expected = await site.upscale(small);
      await expectSame(await site.upscale(onGpu), expected, "engine", ["gpu-fallback"]);
      await expectSame(await site.upscale(onGpu), expected, next, next === "engine" ? ["gpu-fallback"] : []);
    });
  }

  const prepare = (page: Page) => page.evaluate((options) => upscaler.prepare(options), small);

  test("auto leaves it untried", async ({ site, page }) => {
    await site.start({ threads: 2 });
    await prepare(page);
    expect(await site.upscale(small)).toMatchObject({ backend: "engine" });
    expect(await page.evaluate(async () => !!(await navigator.gpu.requestAdapter()))).toBe(true);
    expect([...ownFiles(site.server.requests), ...ortFiles(site.server.requests)]).toEqual([]);
  });

  const AS_HARDWARE = `for (const [name, value] of [["isFallbackAdapter", false], ["architecture", "one"]])
    Object.defineProperty(GPUAdapterInfo.prototype, name, { value });`;
  /** Makes a software adapter the faster device, by holding each of the engine's tiles for half a second. */
  const slowEngine = (workerCode: string): Sabotage => ({
    file: /^(worker|core-\w+)\.js$/,
    rewrite: (source) =>
      GLUE_EXPORT.test(source)
        ? source.replace(
            GLUE_EXPORT,
            `export default async (options) => {
              const core = await $1(options);
              const { start, advance } = core.Engine.prototype;
              let end = 0;
              core.Engine.prototype.start = function (...args) { end = performance.now() + 500; start.apply(this, args); };
              core.Engine.prototype.advance = function (time) { return advance.call(this, time) && performance.now() > end; };
              return core;
            }`,
          )
        : `{${workerCode}}${source}`,
  });
  const storedProfiles = (page: Page) =>
    page.evaluate(async () => {
      const responses = await (await caches.open("kakudai-gpu-profiles-v1")).matchAll();
      return Promise.all(responses.map((stored) => stored.json()));
    });

  test("auto moves to a faster GPU in the middle of a job, and remembers its speed", async ({
    site,
    page,
  }) => {
    const wide = pattern(240, 200);
    await site.start({ threads: 2 });
    const [expected, expectedWide] = [await site.upscale(small), await site.upscale(small, wide)];
    await page.evaluate(async () => void (await caches.open("kakudai-gpu-v1")));
    site.sabotage = slowEngine(AS_HARDWARE);
    await site.start({ threads: 2 });
    await expectSame(await site.upscale({ ...small, tile: 20 }, wide), expectedWide, "webgpu");
    const measured = { pixels: expect.any(Number) };
    expect(await storedProfiles(page)).toMatchObject([{ cpu: measured, gpu: measured }]);
    expect(await page.evaluate(() => caches.keys())).not.toContain("kakudai-gpu-v1");

    // A job of one tile goes to the GPU only if its speed is known.
    for (const [gpu, backend] of [
      [true, "webgpu"],
      [false, "engine"],
    ] as const) {
      await site.start({ threads: 2, gpu });
      await prepare(page);
      await expectSame(await site.upscale(small), expected, backend);
    }
    expect(ortFiles(site.server.requests)).toEqual([]);
  });

  test("auto stays on the CPU beside a faster GPU that is wrong", async ({ site, page }) => {
    site.sabotage = slowEngine(AS_HARDWARE + WRONG);
    await site.start({ threads: 2 });
    await prepare(page);
    expect(ownFiles(site.server.requests)).not.toEqual([]);
    await expectSame(await site.upscale({ ...small, tile: 20 }), await site.upscale(small), "engine");
    expect((await storedProfiles(page))[0].gpu).toBeUndefined();
  });
});
