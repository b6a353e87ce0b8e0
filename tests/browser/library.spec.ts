import { expect } from "@playwright/test";
import { skipUnless, testData, testModel } from "../support/data.ts";
import { test } from "../support/library-site.ts";
import { decode, maxDifference, pattern } from "../support/pictures.ts";
import { beforeWorker } from "../support/sabotage.ts";

const input = testData("reference/input.png");
const skip = skipUnless(input, testModel("waifu2x"));

const WITHOUT_RELAXED_SIMD = beforeWorker(`
  const { validate } = WebAssembly;
  WebAssembly.validate = (bytes) => !bytes.join().includes("253,133,2") && validate(bytes);`);

for (const build of ["relaxed", "simd", "single"] as const) {
  test(`probing finds the ${build} build, which matches ncnn under a sub-path and a strict policy`, async ({
    site,
  }) => {
    test.skip(!!skip, `${skip}`);
    site.isolated = build !== "single";
    if (build === "simd") site.sabotage = WITHOUT_RELAXED_SIMD;
    expect(await site.start({ threads: 2 })).toEqual({ build, threads: build === "single" ? 1 : 2 });

    const result = await site.upscale({ noise: 1 }, await decode(input.path));
    const expected = await decode(testData("reference/waifu2x/models-cunet/noise1_scale2.0x_model.png").path);
    expect(result.model).toBe("cunet");
    expect(maxDifference(await decode(new Uint8Array(result.file!)), expected)).toBeLessThanOrEqual(1);
    const advice = { code: "single-thread", message: expect.stringContaining("Cross-Origin-Opener-Policy") };
    expect(result.notices).toEqual(build === "single" ? [advice] : []);
    const cores = site.server.requests.filter((path) => path.includes("core-"));
    expect(cores.filter((path) => !path.includes(`core-${build}.`))).toEqual([]);
  });
}

test("any hardwareConcurrency gives a bounded pool and the same pixels", async ({ site, page }) => {
  const files = new Set<string>();
  for (const [cores, threads] of [
    [undefined, 2],
    [1, 1],
    [3, 3],
    [128, 16],
  ]) {
    await site.start({ threads: 1 });
    const started = await page.evaluate(async (value) => {
      Object.defineProperty(navigator, "hardwareConcurrency", { value });
      globalThis.upscaler = await kakudai.createUpscaler();
      return upscaler.threads;
    }, cores);
    expect(started).toBe(threads);
    const result = await site.upscale();
    expect(result.width).toBe(80);
    files.add(`${result.file}`);
  }
  expect(files.size).toBe(1);
});

test("it starts where a memory above 512 MB is refused", async ({ site }) => {
  site.sabotage = beforeWorker(`
    WebAssembly.Memory = new Proxy(WebAssembly.Memory, {
      construct(Memory, [limits]) {
        if (limits.maximum * 65536 > 512e6) throw new RangeError("refused");
        return new Memory(limits);
      },
    });`);
  expect(await site.start({ threads: 2 })).toEqual({ build: "relaxed", threads: 2 });
  expect(await site.upscale()).toMatchObject({ width: 80 });
});

test("a job needs no timer, animation frame or canvas", async ({ site, page }) => {
  const disable = `
    globalThis.setTimeout = globalThis.setInterval = globalThis.requestAnimationFrame = () => 0;
    globalThis.OffscreenCanvas = globalThis.createImageBitmap = undefined;`;
  const job = [{ model: "lite", tile: 32 }, pattern(100, 80)] as const;
  await site.start({ threads: 2 });
  const expected = await site.upscale(...job);

  site.sabotage = beforeWorker(disable);
  await site.start({ threads: 2 });
  await page.evaluate(() => {
    Object.assign(globalThis, { setTimeout: () => 0, setInterval: () => 0, requestAnimationFrame: () => 0 });
  });
  expect(await site.upscale(...job)).toMatchObject({ width: 200, file: expected.file });
});

for (const file of ["worker.js", "core-relaxed.js", "core-relaxed.wasm"]) {
  test(`a ${file} that answers 404 or HTML is named`, async ({ site }) => {
    for (const status of [404, 200]) {
      site.overrides.set(file, (_, response) =>
        response.writeHead(status, { "Content-Type": "text/html" }).end("<p>"),
      );
      expect(await site.start()).toEqual({
        code: "load-failed",
        message: expect.stringContaining(`lib/${file}`),
      });
    }
  });
}

test("a browser without WebAssembly is told so", async ({ site }) => {
  site.sabotage = beforeWorker("delete globalThis.WebAssembly;");
  expect(await site.start()).toMatchObject({ code: "unsupported-platform" });
});

test("a start that stalls is made again", async ({ site }) => {
  site.overrides.set("core-relaxed.js", () => site.overrides.clear());
  expect(await site.start({ threads: 2 })).toEqual({ build: "relaxed", threads: 2 });
  expect(site.server.requests.filter((path) => path.endsWith("/worker.js"))).toHaveLength(2);
});

test("upscalePixels takes a canvas, a bitmap, an image element and ImageData", async ({ site, page }) => {
  await site.start({ threads: 2 });
  const results = await page.evaluate(async () => {
    const canvas = Object.assign(document.createElement("canvas"), { width: 2, height: 1 });
    const context = canvas.getContext("2d")!;
    const pixels = new ImageData(Uint8ClampedArray.of(9, 8, 7, 255, 200, 100, 0, 255), 2);
    context.putImageData(pixels, 0, 0);
    const image = Object.assign(new Image(50, 50), {
      src: URL.createObjectURL(await new Promise<Blob>((resolve) => canvas.toBlob((blob) => resolve(blob!)))),
    });
    await image.decode();
    const sources = [canvas, await createImageBitmap(canvas), image, pixels, new Image()];
    const jobs = sources.map((source) => upscaler.upscalePixels(source, { model: "nearest" }));
    context.clearRect(0, 0, 2, 1);
    return Promise.all(
      jobs.map((job) =>
        job.then(
          ({ data, width }) => `${new ImageData(data, width).height} ${data.slice(4, 12)}`,
          ({ code }) => code,
        ),
      ),
    );
  });
  expect(results).toEqual([...Array(4).fill("2 9,8,7,255,200,100,0,255"), "bad-option"]);
});
