import { readFileSync } from "node:fs";
import { expect, type Page } from "@playwright/test";
import { deploy, expectThreads, expectUpscales, test as hosted } from "../../browser/hosted-site.ts";
import { testModel } from "../../support/data.ts";
import { test } from "../../support/library-site.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { startServer } from "../../support/server.ts";
import { ART, LAYOUT } from "./stored.ts";

const store = (page: Page, name: string, address: string, content: string | Uint8Array) =>
  page.evaluate(
    async ([name, address, base64]) => {
      const bytes = Uint8Array.from(atob(base64!), (character) => character.charCodeAt(0));
      await (await caches.open(name!)).put(address!, new Response(bytes));
    },
    [name, address, Buffer.from(content).toString("base64")],
  );

test("ae2e80f: cached models run when the server no longer has them", async ({ site, page }) => {
  const { skip } = testModel("waifu2x");
  test.skip(!!skip, `${skip}`);
  for (const ending of [".param", ".bin"])
    site.overrides.set(ending, (_, response) => response.writeHead(404).end());
  await site.start();
  for (const [path, digest] of Object.entries(ART)) {
    await store(page, "kakudai-models-v1", `/sha256/${digest}`, readFileSync(testModel(path).path));
  }
  await site.start();
  expect(await page.evaluate(() => upscaler.models())).toContainEqual(
    expect.objectContaining({ name: "upconv7-art", installed: true, noiseLevels: [-1] }),
  );
  expect(await site.upscale({ model: "upconv7-art" })).toMatchObject({ model: "upconv7-art", width: 80 });
});

test("ae2e80f: a site's list of models is read", async ({ site, page }) => {
  const index = JSON.stringify({ version: 1, files: [...LAYOUT.cugan, ...LAYOUT["swin-photo"]] });
  site.overrides.set("models/index.json", (_, response) => response.end(index));
  await site.start();
  const models = await page.evaluate(() => upscaler.models());
  expect(
    Object.keys(LAYOUT).filter((name) => models.find((model) => model.name === name)?.installed),
  ).toEqual(["cugan", "swin-photo"]);
});

hosted("ae2e80f: what was kept for offline use is kept by the next version", async ({ page, keep }) => {
  const server = await keep(startServer([deploy().site], { KAKUDAI_MODELS: scratchFolder() }));
  await page.goto(`${server.url}lib/LICENSES.txt`);
  const [old, neighbour] = [server.url, `${server.url}other/`].map(
    (scope) => `kakudai-site-v1 ${scope} ${"0".repeat(64)}`,
  );
  for (const path of ["index.html", "main.js", "lib/kakudai.js", "lib/worker.js", "lib/ort-wasm.js"]) {
    await store(page, old!, server.url + path, "of the old version");
  }
  await store(page, neighbour!, `${server.url}other/index.html`, "another site");

  await page.goto(server.url);
  await expectThreads(page);
  const names = () => page.evaluate(() => caches.keys());
  await expect.poll(names).not.toContain(old);
  expect(await names()).toContain(neighbour);
  const isKept = (path: string) => page.evaluate(async (path) => !!(await caches.match(path)), path);
  for (const path of [
    "lib/ort-wasm.js",
    "lib/core-relaxed.js",
    "lib/core-relaxed.wasm",
    "lib/lite/scale2x.onnx",
  ]) {
    await expect.poll(() => isKept(path), { message: path }).toBe(true);
  }
  await server.stop();
  await page.reload();
  await expectUpscales(page);
});
