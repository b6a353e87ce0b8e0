import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, type Page } from "@playwright/test";
import { distFolder, testModel } from "../support/data.ts";
import { startFaultyHost } from "../support/faulty-host.ts";
import { pattern, toSharp } from "../support/pictures.ts";
import { buildOfRelease } from "../support/release.ts";
import { scratchFolder } from "../support/scratch.ts";
import { startServer } from "../support/server.ts";
import { publishUpdate } from "../support/site-builds.ts";
import {
  deploy,
  detail,
  expectThreads,
  expectUpscales,
  readyForOffline,
  SUB_PATH,
  test,
} from "./hosted-site.ts";
import { png, User, upload } from "./page-user.ts";

const LAZY_FILE = "lib/webp-encoder.js";
const noModels = { KAKUDAI_MODELS: scratchFolder() };

const cmykJpeg = async (name: string) =>
  upload(name, await toSharp(pattern(24, 16)).toColourspace("cmyk").jpeg().toBuffer());

const versionOf = (page: Page, path: string) =>
  page.evaluate(async (path) => {
    const response = await fetch(path).catch(() => undefined);
    return response ? ((await response.text()).endsWith("// new") ? "new" : "old") : "refused";
  }, path);

async function fetchUpdate(page: Page): Promise<void> {
  const isWaiting = async () => (await (await navigator.serviceWorker.ready).update()).waiting !== null;
  await expect.poll(() => page.evaluate(isWaiting)).toBe(true);
}

/** Counts the tab's loads in the page itself, as a driver can miss one that ends early. */
async function countLoads(page: Page): Promise<() => Promise<number>> {
  await page.addInitScript("sessionStorage.loads = Number(sessionStorage.loads ?? 0) + 1");
  return () => page.evaluate(() => Number(sessionStorage.loads));
}

test("the first visit transfers under 600 KB compressed, with one core and nothing lazy", async ({
  page,
  keep,
}) => {
  const host = await keep(startServer([deploy().site], noModels));
  const transfers: [path: string, bytes: number][] = [];
  const meter = await keep(startFaultyHost(host.url));
  meter.fail("/", async (response, original) => {
    const body = await original();
    if (body.length > 0) transfers.push([response.req.url!, gzipSync(body).length]);
    response.end(body);
  });
  await page.goto(meter.url);
  await readyForOffline(page);
  const beforeModels = transfers.filter(([path]) => !path.endsWith(".onnx"));
  const library = new Set(beforeModels.map(([path]) => path).filter((path) => path.startsWith("/lib/")));
  expect([...library].sort()).toEqual(
    ["core-relaxed.js", "core-relaxed.wasm", "kakudai.js", "worker.js"].map((name) => `/lib/${name}`),
  );
  const total = beforeModels.reduce((sum, [, bytes]) => sum + bytes, 0);
  console.log(`The first visit transfers ${Math.round(total / 1000)} KB before any model.`);
  expect(total, JSON.stringify(beforeModels)).toBeLessThan(600_000);
});

test("a host without headers gets isolation for one reload, and the page then works offline", async ({
  page,
  keep,
}) => {
  const server = await keep(startServer(["--no-isolation", deploy().top], noModels));
  const loads = await countLoads(page);
  await page.goto(`${server.url}${SUB_PATH}?from=link`, { waitUntil: "commit" });
  await readyForOffline(page);
  expect(await loads()).toBe(2);

  await server.stop();
  await page.reload();
  await expectThreads(page);
  await expectUpscales(page);
  expect(await loads()).toBe(3);
});

test("a model that was used once works offline, and a host with headers needs no reload", async ({
  page,
  keep,
}) => {
  const cunet = testModel("waifu2x/models-cunet");
  test.skip(!!cunet.skip, `${cunet.skip}`);
  const server = await keep(startServer(["--coep", "credentialless", deploy().site]));
  const loads = await countLoads(page);
  await page.goto(server.url);
  await expectUpscales(page);
  await readyForOffline(page);
  expect(await loads()).toBe(1);

  await server.stop();
  await page.reload();
  await expectUpscales(page);
  await expect(detail(page, "Model")).toHaveText("cunet");
  const policy = async () => (await fetch("./")).headers.get("Cross-Origin-Embedder-Policy");
  expect(await page.evaluate(policy)).toBe("credentialless");
});

test("where the worker brings no isolation, the page reloads once and runs on one thread", async ({
  page,
  keep,
}) => {
  const { site } = deploy();
  writeFileSync(join(site, "service-worker.js"), "");
  // As after a forced reload, every time.
  await page.addInitScript("Object.defineProperty(navigator.serviceWorker, 'controller', { value: null })");
  const loads = await countLoads(page);
  await page.goto((await keep(startServer(["--no-isolation", site], noModels))).url, { waitUntil: "commit" });
  await expect(detail(page, "Build")).toHaveText("One thread, SIMD");
  await expectUpscales(page);
  expect(await loads()).toBe(2);
});

test("an update takes over whole, when no other tab runs the old version", async ({
  page,
  context,
  keep,
}) => {
  const { site } = deploy();
  const server = await keep(startServer([site], noModels));
  const changed = ["main.js", "lib/core-relaxed.js"];
  const versions = (tab: Page) => Promise.all([...changed, LAZY_FILE].map((path) => versionOf(tab, path)));
  await page.goto(server.url);
  await readyForOffline(page);

  publishUpdate(site, [...changed, LAZY_FILE]);
  await fetchUpdate(page);
  const second = await context.newPage();
  await second.goto(server.url);
  await expectThreads(second);
  for (const tab of [page, second]) expect(await versions(tab)).toEqual(["old", "old", "refused"]);

  const update = new User(page).button("Update");
  await page.bringToFront();
  await update.click();
  await expect(page.getByText("other tabs first")).toBeVisible();
  await second.close();
  await server.stop();
  await page.evaluate(() => document.body.classList.add("old"));
  await update.click();
  await expect(page.locator("body.old")).toHaveCount(0);
  await expectThreads(page);
  expect(await versions(page)).toEqual(["new", "new", "refused"]);
  await expectUpscales(page);
  expect((await page.evaluate(() => caches.keys())).filter((name) => name.includes("site"))).toHaveLength(1);
});

test("an update that is only half uploaded is not installed", async ({ page, keep }) => {
  const { site } = deploy();
  await page.goto((await keep(startServer([site], noModels))).url);
  await readyForOffline(page);
  const oldWorker = readFileSync(join(site, "lib/worker.js"));
  publishUpdate(site, ["main.js", "lib/worker.js"]);
  writeFileSync(join(site, "lib/worker.js"), oldWorker);
  const outcome = await page.evaluate(async () => {
    const { installing } = await (await navigator.serviceWorker.ready).update();
    await new Promise((resolve) => installing!.addEventListener("statechange", resolve));
    return installing!.state;
  });
  expect(outcome).toBe("redundant");
  await page.reload();
  await expectThreads(page);
  expect(await versionOf(page, "main.js")).toBe("old");
});

test("an update keeps the codecs with what they now need, though the host has removed HEIC", async ({
  page,
  keep,
}) => {
  const { site } = deploy();
  const user = new User(page);
  const server = await keep(startServer([site], noModels));
  await user.open({ format: "gif" }, server.url);
  await readyForOffline(page);
  await user.unfold("Advanced");
  await user.button("Keep for offline use").click();
  await expect(page.getByText("work offline")).toBeVisible();
  // Release f01ed97 had no such files to keep.
  await page.evaluate(async () => {
    for (const name of await caches.keys())
      for (const path of ["lib/colour.js", "lib/colour.wasm"]) await (await caches.open(name)).delete(path);
  });

  publishUpdate(site, ["main.js"]);
  for (const ending of ["js", "wasm"]) rmSync(join(site, `lib/heic-decoder.${ending}`));
  await fetchUpdate(page);
  await server.stop();
  await page.evaluate(() => document.body.classList.add("old"));
  await user.button("Update").click();
  await expect(page.locator("body.old")).toHaveCount(0);
  await user.unfold("Advanced");
  await expect(page.getByText("work offline")).toBeVisible();
  await user.choose(await cmykJpeg("a.jpg"));
  expect(await user.result()).toMatchObject({ width: 48 });
});

test("an update keeps the colour module once it has been used, and fetches no codec", async ({
  page,
  keep,
}) => {
  const { site } = deploy();
  const user = new User(page);
  const server = await keep(startServer([site], noModels));
  await user.open({}, server.url);
  await readyForOffline(page);
  await page.reload();
  await user.choose(await cmykJpeg("a.jpg"));
  await user.upscale();

  publishUpdate(site, ["main.js", "lib/colour.js"]);
  await fetchUpdate(page);
  await server.stop();
  await page.evaluate(() => document.body.classList.add("old"));
  await user.button("Update").click();
  await expect(page.locator("body.old")).toHaveCount(0);
  await user.radio("3×").check();
  expect(await user.result()).toMatchObject({ width: 72 });
  expect([await versionOf(page, "lib/colour.js"), await versionOf(page, LAZY_FILE)]).toEqual([
    "new",
    "refused",
  ]);
});

test("an update fetches the writer of graphs where ONNX Runtime has been used", async ({ page, keep }) => {
  const { site } = deploy();
  const server = await keep(startServer([site], noModels));
  await page.goto(server.url);
  await readyForOffline(page);
  await page.reload();
  expect(await versionOf(page, "lib/ort-wasm.js")).toBe("old");

  publishUpdate(site, ["main.js", "lib/onnx-writer.js"]);
  await fetchUpdate(page);
  await server.stop();
  await page.evaluate(() => document.body.classList.add("old"));
  await new User(page).button("Update").click();
  await expect(page.locator("body.old")).toHaveCount(0);
  expect(await versionOf(page, "lib/onnx-writer.js")).toBe("new");
});

test("a version that has lost its cache gives way to the update", async ({ page, keep }) => {
  const { site } = deploy();
  await page.goto((await keep(startServer([site], noModels))).url);
  await readyForOffline(page);
  await page.evaluate(async () => Promise.all((await caches.keys()).map((name) => caches.delete(name))));
  publishUpdate(site, ["main.js"]);
  await expect(async () => {
    await page.reload();
    await expect(detail(page, "Build")).toBeAttached({ timeout: 5000 });
  }).toPass();
  expect(await versionOf(page, "main.js")).toBe("new");
});

test("the worker makes way when another site takes its address", async ({ page, keep }) => {
  const { site } = deploy();
  await page.goto((await keep(startServer([site], noModels))).url);
  await readyForOffline(page);
  rmSync(join(site, "service-worker.js"));
  writeFileSync(join(site, "index.html"), "<title>Another site</title>");
  await expect(async () => {
    await page.reload();
    await expect(page).toHaveTitle("Another site", { timeout: 2000 });
  }).toPass();
});

test("a job that needs a file of the next version says so, and its earlier results outlast the update", async ({
  page,
  keep,
}, info) => {
  const { site } = deploy();
  const user = new User(page);
  await page.goto((await keep(startServer([site], noModels))).url);
  await readyForOffline(page);
  await expectUpscales(page);
  publishUpdate(site, ["main.js", LAZY_FILE]);
  await user.field("Format").selectOption("webp");
  await user.upscale();
  await expect(page.getByRole("alert")).toContainText("Kakudai has been updated");
  await page.screenshot({ path: info.outputPath("update.png") });
  await page.evaluate(() => document.body.classList.add("old"));
  await page.getByRole("button", { name: "Update", exact: true }).click();
  await expect(page.locator("body.old")).toHaveCount(0);
  await expect(user.states()).toHaveText([/Earlier result/]);
  await user.upscale();
  expect((await user.save()).name).toBe("a-upscaled.webp");
});

test("a real build of ae2e80f updates to this one, keeps its settings, and works offline", async ({
  page,
  keep,
}) => {
  test.setTimeout(900_000);
  const release = await buildOfRelease("ae2e80f");
  test.skip(!release, "unsupported: this clone lacks the release's commit");
  const site = scratchFolder();
  cpSync(release!, site, { recursive: true });
  const user = new User(page);
  const server = await keep(startServer([site], noModels));
  await page.goto(server.url);
  await readyForOffline(page);
  await user.radio("3×").check();

  rmSync(join(site, "lib"), { recursive: true });
  cpSync(distFolder, site, { recursive: true, filter: (path) => path !== join(distFolder, "models") });
  await fetchUpdate(page);
  await server.stop();
  await page.reload({ waitUntil: "commit" });
  await expect(user.field("File names")).toBeAttached();
  await expectThreads(page);
  await user.choose(await png("a.png"));
  expect(await user.result()).toMatchObject({ width: 72 });
});

test("on a host without headers, every hard reload ends on threads", async ({ page, keep, browserName }) => {
  test.skip(browserName === "firefox", "unsupported: Firefox's driver has no hard reload");
  await page.goto((await keep(startServer(["--no-isolation", deploy().site], noModels))).url, {
    waitUntil: "commit",
  });
  await readyForOffline(page);
  const session = await page.context().newCDPSession(page);
  for (let reloads = 0; reloads < 4; reloads++) {
    await page.evaluate(() => document.body.classList.add("old"));
    await session.send("Page.reload", { ignoreCache: true });
    await expect(page.locator("body.old")).toHaveCount(0);
    await expectThreads(page);
  }
});
