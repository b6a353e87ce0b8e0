import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import type { UpscaleOptions } from "kakudai";
import { distFolder, testModel } from "../support/data.ts";
import { test } from "../support/library-site.ts";
import { decode, pattern } from "../support/pictures.ts";
import { beforeWorker, hardwareAdapter } from "../support/sabotage.ts";
import { firstStage, standIn, standIns } from "../support/stand-ins.ts";
import { userNetwork } from "../support/user-networks.ts";
import { expectSame, onRead, ortFiles, withSoftwareAdapter } from "./gpu-support.ts";

test.use(withSoftwareAdapter);

const onWasm = { model: "lite", backend: "ort-wasm" } as const;
const small = { model: userNetwork() };
const onGpu: UpscaleOptions = { ...small, backend: "ort-webgpu", tile: 20 };

test("ONNX Runtime is fetched for a job that runs on it, and never to try a GPU", async ({ site, page }) => {
  const { requests } = site.server;
  site.sabotage = hardwareAdapter;
  await site.start({ threads: 2 });
  await page.evaluate(() => upscaler.prepare({ model: "lite" }));
  const onEngine = await site.upscale({ model: "lite" });
  expect([requests.some((path) => path.endsWith("device-requested")), ortFiles(requests)]).toEqual([
    true,
    [],
  ]);

  await expectSame(await site.upscale(onWasm), onEngine, "ort-wasm");
  const model = userNetwork({ foreign: true });
  await page.evaluate((model) => upscaler.prepare({ model }), model);
  expect(await site.upscale({ model })).toMatchObject({ backend: "ort-wasm" });
  expect(ortFiles(requests).join()).toContain("ort-wasm.wasm");
  expect(ortFiles(requests).join()).not.toContain("webgpu");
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
  // It ends only when the GPU has been tried.
  await page.evaluate(() => upscaler.prepare({ model: "swin-art" }));
  expect(site.server.requests.join()).toContain("device-requested");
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
  test.skip(
    ({ browserName }) => browserName !== "chromium",
    "unsupported: ONNX Runtime's WebGPU is tested on SwiftShader",
  );
  // Compiling shaders for the CPU takes long.
  test.describe.configure({ timeout: 600_000 });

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
});
