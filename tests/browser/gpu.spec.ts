// Our own WebGPU back end, on Chromium's SwiftShader.
import { expect, type Page } from "@playwright/test";
import { testModel } from "../support/data.ts";
import { test } from "../support/library-site.ts";
import { pattern } from "../support/pictures.ts";
import { beforeWorker } from "../support/sabotage.ts";
import { firstStage, standIns } from "../support/stand-ins.ts";
import { userNetwork } from "../support/user-networks.ts";
import { expectSame, onRead, ortFiles, withSwiftShader } from "./gpu-support.ts";

test.use(withSwiftShader);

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
  test.skip(({ browserName }) => browserName !== "chromium", "unsupported: only Chromium has SwiftShader");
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
    const perTile = { load: 1, convolve: 4, constant: 1, combine: 2, resample: 1, store: 1 };
    const kernels = {
      ...Object.fromEntries(Object.entries(perTile).map(([name, count]) => [name, 3 * count])),
      leave: 7,
      take: 7,
    };
    const dispatches = Object.values(kernels).reduce((sum, count) => sum + count);
    // Nothing comes back but the picture's floats and each tile's status.
    expect(counts).toEqual({
      ...kernels,
      uploads: 3,
      readBacks: 3,
      bytesDown: 4 * (96 * 32 * 3 + 3),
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
    onRead(`if (args[2] === 4 * (20 * 20 * 3 + 1) && (self.tiles = (self.tiles ?? 0) + 1) === 3) ${action}`);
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
    expect(
      await page.evaluate(async () => (await navigator.gpu.requestAdapter())?.info.isFallbackAdapter),
    ).toBe(true);
    expect([...ownFiles(site.server.requests), ...ortFiles(site.server.requests)]).toEqual([]);
  });

  const AS_HARDWARE = `for (const [name, value] of [["isFallbackAdapter", false], ["architecture", "one"]])
    Object.defineProperty(GPUAdapterInfo.prototype, name, { value });`;
  /** Moves the clock whenever a tile is read back. */
  const taking = (milliseconds: number) => `
    const now = performance.now.bind(performance);
    ${onRead("")}
    performance.now = () => now() + 1e7 + reads * ${milliseconds};`;

  for (const [gpu, code, backend] of [
    ["right and faster", taking(-60_000), "webgpu"],
    ["slower", taking(60_000), "engine"],
    ["faster but wrong", taking(-60_000) + WRONG, "engine"],
  ] as const) {
    test(`auto takes ${backend} once prepare has found the GPU ${gpu}, and remembers`, async ({
      site,
      page,
    }) => {
      site.sabotage = beforeWorker(AS_HARDWARE + code);
      await site.start({ threads: 2 });
      const expected = await site.upscale({ ...small, backend: "engine" });
      await prepare(page);
      await expectSame(await site.upscale(small), expected, backend);
      const verdicts = await page.evaluate(async () =>
        Promise.all((await (await caches.open("kakudai-gpu-v1")).matchAll()).map((stored) => stored.json())),
      );
      expect(verdicts).toMatchObject([{ gpuWins: backend === "webgpu", tuning: expect.any(String) }]);
      await site.start({ threads: 2 });
      await expectSame(await site.upscale(small), expected, backend);
      await site.start({ threads: 2, gpu: false });
      expect(await site.upscale(small)).toMatchObject({ backend: "engine" });
      expect(ortFiles(site.server.requests)).toEqual([]);

      // The verdict was for that adapter.
      site.sabotage = undefined;
      await site.start({ threads: 2 });
      expect(await site.upscale(small)).toMatchObject({ backend: "engine" });
    });
  }
});
