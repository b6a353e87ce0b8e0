import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, type Page } from "@playwright/test";
import type { UpscaleOptions } from "kakudai";
import { launchOptions } from "../support/browsers.ts";
import { distFolder, testModel } from "../support/data.ts";
import { type Attempt, test } from "../support/library-site.ts";
import { decode, maxDifference, pattern } from "../support/pictures.ts";
import { beforeWorker, hardwareAdapter } from "../support/sabotage.ts";
import { firstStage, standIn, standIns } from "../support/stand-ins.ts";
import { userNetwork } from "../support/user-networks.ts";

const SWIFTSHADER = [
  "--enable-unsafe-webgpu",
  "--enable-unsafe-swiftshader",
  "--use-webgpu-adapter=swiftshader",
];

test.use({
  launchOptions: [
    async ({ browserName }, use) => {
      const options = launchOptions(browserName === "firefox" ? "firefox" : "chromium");
      await use(
        browserName === "chromium" ? { ...options, args: [...options.args!, ...SWIFTSHADER] } : options,
      );
    },
    { scope: "worker" },
  ],
});

const onWasm = { model: "lite", backend: "ort-wasm" } as const;
const small = { model: userNetwork() };
const onGpu: UpscaleOptions = { ...small, backend: "ort-webgpu", tile: 20 };
const ortFiles = (requests: string[]) => requests.filter((path) => path.includes("/ort-"));

async function expectSame(actual: Attempt, expected: Attempt, backend: string, notices: string[] = []) {
  expect({ ...actual, file: undefined }).toMatchObject({
    backend,
    notices: notices.map((code) => ({ code })),
  });
  const [first, second] = await Promise.all(
    [actual, expected].map(({ file }) => decode(Uint8Array.from(file!))),
  );
  expect(maxDifference(first!, second!)).toBeLessThanOrEqual(1);
}

test("ONNX Runtime is fetched for a job that runs on it, and to try a hardware GPU after an automatic job", async ({
  site,
  page,
}) => {
  const { requests } = site.server;
  const askedForDevice = () => requests.some((path) => path.endsWith("device-requested"));
  /** The trial is due after a second, so the worker's timers of that length are made due at once. */
  const hurry = `const { setTimeout: later } = globalThis;
    globalThis.setTimeout = (work, delay, ...rest) => later(work, delay === 1000 ? 0 : delay, ...rest);`;
  site.sabotage = { ...hardwareAdapter, rewrite: (source) => hardwareAdapter.rewrite(`{${hurry}}${source}`) };
  await site.start({ threads: 2 });
  const onEngine = await site.upscale({ model: "lite", backend: "engine" });
  await page.waitForTimeout(1000);
  expect([askedForDevice(), ortFiles(requests)]).toEqual([false, []]);

  await expectSame(await site.upscale(onWasm), onEngine, "ort-wasm");
  await page.waitForTimeout(1000);
  expect(ortFiles(requests).join()).toContain("ort-wasm.wasm");
  expect([askedForDevice(), ortFiles(requests).filter((path) => path.includes("webgpu"))]).toEqual([
    false,
    [],
  ]);

  await expectSame(await site.upscale({ model: "lite" }), onEngine, "engine");
  await expect.poll(() => ortFiles(requests).join()).toContain("ort-webgpu.wasm");
  expect(askedForDevice()).toBe(true);
});

test("ort-wasm runs a model of its own without isolation", async ({ site }) => {
  site.isolated = false;
  await site.start();
  const result = await site.upscale({ model: userNetwork({ foreign: true, detail: 0 }) });
  await expectSame(result, await site.upscale({ model: "nearest" }), "ort-wasm", ["single-thread"]);
});

test("swin_unet runs on the engine, and fetches no ONNX Runtime even beside a hardware GPU", async ({
  site,
  page,
}) => {
  test.skip(!!standIns.skip, `${standIns.skip}`);
  site.overrides.set("art/scale2x.onnx", (_, response) => response.end(standIn("art/scale2x")));
  site.sabotage = hardwareAdapter;
  await site.start({ threads: 2 });
  const result = await site.upscale(
    { model: "swin-art", tile: 48 },
    await decode(`${standIns.path}/input.png`),
  );
  const file = [...readFileSync(`${standIns.path}/swin_unet/art/scale2x.expected.png`)];
  await expectSame(result, { file }, "engine");
  // A GPU would be tried after a second of idleness.
  await page.waitForTimeout(2500);
  expect(ortFiles(site.server.requests)).toEqual([]);
});

test("a session serves pictures of any size, and only four are kept", async ({ site }) => {
  const serve = (name: string, script: string) =>
    site.overrides.set(name, (_request, response) =>
      response.setHeader("Content-Type", "text/javascript").end(script),
    );
  serve("real.js", readFileSync(join(distFolder, "lib/ort-wasm.js"), "utf8"));
  serve(
    "ort-wasm.js",
    `import { InferenceSession as Real } from "./real.js";
    export * from "./real.js";
    export const InferenceSession = { create: (...args) => fetch("built").then(() => Real.create(...args)) };`,
  );
  const builds = () => site.server.requests.filter((path) => path.endsWith("built")).length;
  await site.start({ threads: 2 });
  for (const side of [9, 40, 130])
    expect(await site.upscale(onWasm, pattern(side, 17))).toMatchObject({ height: 34 });
  expect(builds()).toBe(1);
  for (const depth of [1, 2, 3, 4, 1]) await site.upscale({ ...onWasm, model: userNetwork({ depth }) });
  expect(builds()).toBe(5);
  await site.upscale(onWasm);
  expect(builds()).toBe(6);
});

test("a missing or wrong ONNX Runtime file is named, and fetched again for the next job", async ({
  site,
}) => {
  for (const [file, status] of [
    ["ort-wasm.wasm", 200],
    ["ort-wasm-glue.js", 404],
  ] as const) {
    await site.start({ threads: 2 });
    site.overrides.set(file, (_request, response) => response.writeHead(status).end("<!doctype html>"));
    expect(await site.upscale(onWasm)).toMatchObject({
      code: "load-failed",
      message: expect.stringContaining(file),
    });
    site.overrides.clear();
    expect(await site.upscale(onWasm)).toMatchObject({ backend: "ort-wasm" });
  }
});

test("without an adapter, ort-webgpu falls back to the CPU", async ({ site }) => {
  site.sabotage = beforeWorker("if (globalThis.GPU) GPU.prototype.requestAdapter = async () => null;");
  await site.start();
  await expectSame(await site.upscale(onGpu), await site.upscale(small), "engine", ["gpu-fallback"]);
  expect(ortFiles(site.server.requests)).toEqual([]);
});

test.describe("on a software WebGPU adapter", () => {
  test.skip(({ browserName }) => browserName !== "chromium", "unsupported: only Chromium has SwiftShader");
  // Compiling shaders for the CPU takes long.
  test.describe.configure({ timeout: 600_000 });

  /** Runs `action` whenever a result is read back, with the device's `reads` so far. */
  const onRead = (action: string) => `
    let device, reads = 0;
    const { requestDevice } = GPUAdapter.prototype, { mapAsync } = GPUBuffer.prototype;
    GPUAdapter.prototype.requestDevice = async function (wish) { return device = await requestDevice.call(this, wish); };
    GPUBuffer.prototype.mapAsync = function (...args) { reads++; ${action}; return mapAsync.apply(this, args); };`;

  test("the engine, ort-wasm and ort-webgpu agree on cunet", async ({ site }) => {
    const { skip } = testModel("waifu2x");
    test.skip(!!skip, `${skip}`);
    await site.start({ threads: 2 });
    const run = (backend: UpscaleOptions["backend"]) =>
      site.upscale({ model: "cunet", backend }, pattern(8, 6));
    const [engine, wasm, webgpu] = [await run("engine"), await run("ort-wasm"), await run("ort-webgpu")];
    await expectSame(wasm, engine, "ort-wasm");
    await expectSame(webgpu, engine, "ort-webgpu");
    await expectSame(webgpu, wasm, "ort-webgpu");
  });

  test("swin_unet's blocks give what they give on the engine", async ({ site }) => {
    test.skip(!!standIns.skip, `${standIns.skip}`);
    site.overrides.set("art/scale2x.onnx", (_, response) => response.end(firstStage()));
    await site.start({ threads: 2 });
    const run = (backend: UpscaleOptions["backend"]) =>
      site.upscale({ model: "swin-art", backend }, pattern(24, 24));
    await expectSame(await run("ort-webgpu"), await run("engine"), "ort-webgpu");
  });

  for (const [fault, action] of Object.entries({
    "a lost device": "device.destroy()",
    "a failed operator": "device.createBuffer({ size: 4, usage: 0 })",
  })) {
    test(`${fault} in the middle of a job falls back to the CPU`, async ({ site }) => {
      site.sabotage = beforeWorker(onRead(`if (reads === 3) ${action}`));
      await site.start({ threads: 2 });
      const expected = await site.upscale(small);
      await expectSame(await site.upscale(onGpu), expected, "engine", ["gpu-fallback"]);
      expect(await site.upscale(onGpu)).toMatchObject({ width: 80 });
    });
  }

  test("float32 is kept where float16 is promised but does not work", async ({ site }) => {
    site.sabotage = beforeWorker(`Object.defineProperty(GPUDevice.prototype, "features", {
      get: () => new Set(["shader-f16"]) });`);
    await site.start({ threads: 2 });
    await expectSame(await site.upscale(onGpu), await site.upscale(small), "ort-webgpu");
  });

  test("auto leaves it untried, and fetches no ONNX Runtime", async ({ site, page }) => {
    await site.start({ threads: 2 });
    expect(await site.upscale(small)).toMatchObject({ backend: "engine" });
    expect(
      await page.evaluate(async () => (await navigator.gpu.requestAdapter())?.info.isFallbackAdapter),
    ).toBe(true);
    // A hardware GPU would be tried after a second of idleness.
    await page.waitForTimeout(2500);
    expect(ortFiles(site.server.requests)).toEqual([]);
  });

  const AS_HARDWARE = `Object.defineProperty(GPUAdapterInfo.prototype, "isFallbackAdapter", { value: false });`;
  /** Moves the clock while the GPU works. */
  const taking = (milliseconds: number) => `
    const now = performance.now.bind(performance);
    ${onRead("")}
    performance.now = () => now() + 1e7 + reads * ${milliseconds};`;
  const WRONG = `const { getMappedRange } = GPUBuffer.prototype;
    GPUBuffer.prototype.getMappedRange = function (...args) {
      const range = getMappedRange.apply(this, args);
      if (this.usage & GPUBufferUsage.MAP_READ) new Float32Array(range)[0] += 0.02;
      return range;
    };`;
  const verdictCount = (page: Page) =>
    page.evaluate(async () => (await (await caches.open("kakudai-gpu-v1")).keys()).length);

  for (const [gpu, code, backend] of [
    ["right and faster", taking(-60_000), "ort-webgpu"],
    ["slower", taking(60_000), "engine"],
    ["faster but wrong", taking(-60_000) + WRONG, "engine"],
  ] as const) {
    test(`auto takes ${backend} once it has found the GPU ${gpu}, and remembers`, async ({ site, page }) => {
      site.sabotage = beforeWorker(AS_HARDWARE + code);
      await site.start({ threads: 2 });
      const first = await site.upscale(small);
      expect(first).toMatchObject({ backend: "engine" });
      await expect.poll(() => verdictCount(page), { timeout: 500_000 }).toBe(1);
      await site.start({ threads: 2 });
      await expectSame(await site.upscale(small), first, backend);
      if (gpu.includes("wrong"))
        await expectSame(await site.upscale(onGpu), first, "engine", ["gpu-fallback"]);

      // The verdict was for that adapter.
      site.sabotage = undefined;
      await site.start({ threads: 2 });
      expect(await site.upscale(small)).toMatchObject({ backend: "engine" });
    });
  }
});
