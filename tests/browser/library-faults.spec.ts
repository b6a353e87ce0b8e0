import { expect, type Page } from "@playwright/test";
import { findModel } from "../../web/lib/api/catalogue.ts";
import { testModel } from "../support/data.ts";
import { test } from "../support/library-site.ts";
import { pattern } from "../support/pictures.ts";
import { beforeWorker, collectWhileThreadsLoad, sabotages } from "../support/sabotage.ts";
import { userNetwork } from "../support/user-networks.ts";

const lite = { model: "lite" } as const;

for (const [fault, sabotage] of Object.entries(sabotages)) {
  test(`after ${fault}, the job is tried on one thread, and the next has threads`, async ({ site }) => {
    site.sabotage = sabotage;
    await site.start({ threads: 2 });
    site.sabotage = undefined;
    expect(await site.upscale(lite, pattern(200, 200))).toMatchObject({
      width: 400,
      threads: 1,
      notices: [{ code: "single-thread" }],
    });
    expect(await site.upscale()).toMatchObject({ width: 80, threads: 2 });
  });
}

test("a job that crashes on one thread too is named, and the next job works", async ({ site }) => {
  site.sabotage = sabotages["a worker that throws"];
  await site.start({ threads: 2 });
  expect(await site.upscale()).toMatchObject({ code: "crashed" });
  site.sabotage = undefined;
  expect(await site.upscale()).toMatchObject({ width: 80, threads: 2 });
});

test("the threads of both back ends outlive a garbage collection while they load", async ({ site }) => {
  site.sabotage = collectWhileThreadsLoad;
  expect(await site.start({ threads: 2 })).toMatchObject({ threads: 2 });
  expect(await site.upscale({ ...lite, backend: "ort-wasm" })).toMatchObject({ width: 80, threads: 2 });
  expect(site.server.requests.filter((path) => path.endsWith("/worker.js"))).toHaveLength(1);
});

test("running out of memory is named, and the next job works", async ({ site }) => {
  await site.start({ threads: 2, unstable: { maxHeapBytes: 48 * 2 ** 20 } });
  expect(await site.upscale({ ...lite, tile: 600 }, pattern(600, 600))).toMatchObject({
    code: "out-of-memory",
  });
  expect(await site.upscale()).toMatchObject({ width: 80 });
});

test.describe("the cache of models", () => {
  const { skip } = testModel("waifu2x");
  test.skip(!!skip, `${skip}`);
  const art = { model: "upconv7-art" } as const;

  const downloads = (requests: string[]) => requests.filter((path) => path.endsWith(".bin")).length;
  const cachedCount = (page: Page) =>
    page.evaluate(async () => (await (await caches.open("kakudai-models-v1")).keys()).length);

  test("serves a later visit that cannot reach the models", async ({ site, page }) => {
    await site.start();
    const { file } = await site.upscale(art);
    for (const ending of [".bin", ".param", ".json"])
      site.overrides.set(ending, (request) => request.destroy());
    await site.start();
    expect(await site.upscale(art)).toMatchObject({ width: 80, file });
    const models = await page.evaluate(() => upscaler.models());
    expect(models.find(({ name }) => name === art.model)).toMatchObject({
      installed: true,
      noiseLevels: [-1],
    });
  });

  test("is filled afresh after a stalled download was cancelled, and a 429 is no missing model", async ({
    site,
    page,
  }) => {
    await site.start();
    site.overrides.set(".bin", (_, response) => response.writeHead(429, { "Retry-After": "3600" }).end());
    expect(await site.upscale(art)).toMatchObject({ code: "download-failed" });
    site.overrides.set(".bin", (_, response) => response.write("a start"));
    await page.evaluate(
      (art) => upscaler.prepare({ ...art, signal: AbortSignal.timeout(1000) }).catch(() => undefined),
      art,
    );
    site.overrides.clear();
    expect(await site.upscale(art)).toMatchObject({ width: 80 });
    expect(downloads(site.server.requests)).toBe(3);
  });

  test("heals when it is damaged", async ({ site, page }) => {
    await site.start();
    const { file } = await site.upscale(art);
    await page.evaluate(async () => {
      const cache = await caches.open("kakudai-models-v1");
      for (const key of await cache.keys()) await cache.put(key, new Response("damaged"));
    });
    for (let visit = 0; visit < 2; visit++) {
      await site.start();
      expect(await site.upscale(art)).toMatchObject({ width: 80, file });
      expect(downloads(site.server.requests)).toBe(2);
    }
  });

  test("is done without when the quota is full", async ({ site, page, browserName }) => {
    if (browserName === "chromium") {
      const devTools = await page.context().newCDPSession(page);
      const origin = new URL(site.server.url).origin;
      await devTools.send("Storage.overrideQuotaForOrigin", { origin, quotaSize: 1 });
    } else {
      site.sabotage = beforeWorker(
        `Cache.prototype.put = () => Promise.reject(new DOMException("full", "QuotaExceededError"));`,
      );
    }
    await site.start();
    expect(await site.upscale(art)).toMatchObject({ width: 80, notices: [] });
    expect(await cachedCount(page)).toBe(0);
  });

  test("keeps nothing of a download that is cut or corrupt", async ({ site, page }) => {
    await site.start();
    const failure = { code: "download-failed", message: expect.stringContaining("scale2.0x_model.bin") };
    site.overrides.set(".bin", (_, response) => response.write("cut", () => response.destroy()));
    expect(await site.upscale(art)).toEqual(failure);
    site.overrides.set(".bin", (_, response) => response.end("corrupt"));
    expect(await site.upscale(art)).toEqual(failure);
    // The other file may have come whole by then.
    const { sha256 } = findModel("upconv7-art")!.networks[0]!.files[1]!;
    expect(await page.evaluate(async (key) => !!(await caches.match(key)), `/sha256/${sha256}`)).toBe(false);
    site.overrides.clear();
    expect(await site.upscale(art)).toMatchObject({ width: 80 });
    expect(await page.evaluate(async (key) => !!(await caches.match(key)), `/sha256/${sha256}`)).toBe(true);
    expect(await cachedCount(page)).toBe(2);
  });
});

test("a codec that could not be fetched is fetched for the next job", async ({ site }) => {
  await site.start();
  site.overrides.set("webp-encoder.js", (_, response) => response.writeHead(503).end());
  const failure = { code: "load-failed", message: expect.stringContaining("webp-encoder.js") };
  expect(await site.upscale({ ...lite, format: "webp" })).toEqual(failure);
  site.overrides.clear();
  expect(await site.upscale({ ...lite, format: "webp" })).toMatchObject({ width: 80 });
});

test("a swin file of any digest is kept, and serves when the site does not", async ({ site }) => {
  const file = "swin_unet/art/scale2x.onnx";
  const job = { model: "swin-art", noise: -1 } as const;
  site.overrides.set(file, (_, response) => response.end(userNetwork().onnx));
  await site.start();
  const first = await site.upscale(job);
  expect(first.model).toBe("swin-art");
  site.overrides.set(file, (request) => request.socket.destroy());
  await site.start();
  expect((await site.upscale(job)).file).toEqual(first.file);
});
