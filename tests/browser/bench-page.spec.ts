// The benchmark page. `user` fails a test on an uncaught error, a breach of the policy or a request to another origin.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { AxeBuilder } from "@axe-core/playwright";
import { expect, type Page } from "@playwright/test";
import { inOneBrowser } from "../support/browsers.ts";
import { testModel } from "../support/data.ts";
import { neverAnswer, refuse, startFaultyHost } from "../support/faulty-host.ts";
import { beforeWorker } from "../support/sabotage.ts";
import { scratchFolder } from "../support/scratch.ts";
import { startServer } from "../support/server.ts";
import { publishUpdate } from "../support/site-builds.ts";
import { withSoftwareAdapter } from "./gpu-support.ts";
import { deploy, readyForOffline, SUB_PATH, test } from "./hosted-site.ts";

test.use(withSoftwareAdapter);

const noModels = { KAKUDAI_MODELS: scratchFolder() };
/** With this much time, not even a loaded machine skips anything. */
const UNHURRIED = "bench/?seconds=600";
const NO_ADAPTER = "if (globalThis.GPU) GPU.prototype.requestAdapter = async () => null;";
const SPEED = /[\d.]+ kpx\/s, [\d.]+ ms/;
const ofThePage = inOneBrowser("only the page's own logic decides it");

const row = (page: Page, backend: string, model = "lite") =>
  page.locator(".chart", { has: page.getByRole("heading", { name: model }) }).locator(`.${backend}`);
const textToCopy = (page: Page) => page.getByRole("textbox", { name: "The figures as text" });

/** One model shows as much, in half the time. */
const leaveOutTiny = (page: Page) => page.getByRole("checkbox", { name: "tiny" }).uncheck();

async function run(page: Page): Promise<void> {
  await page.getByRole("button", { name: /Start|Run again/ }).click();
  await expect(page.getByRole("status")).toContainText("Finished", { timeout: 150_000 });
}

async function expectNoSpeed(page: Page, backend: string, words: RegExp): Promise<void> {
  await expect(row(page, backend)).toContainText(words);
  await expect(row(page, backend)).not.toContainText(SPEED);
  await expect(row(page, backend).locator(".bar")).toHaveCount(0);
  expect(await textToCopy(page).inputValue()).toMatch(words);
}

/** A site without ONNX Runtime, whose worker first runs `code`. */
function siteWithFault(code: string): string {
  const { site } = deploy();
  const worker = join(site, "lib/worker.js");
  writeFileSync(worker, beforeWorker(code).rewrite(readFileSync(worker, "utf8")));
  rmSync(join(site, "lib/ort-webgpu.wasm"));
  return site;
}

test("as a first page, under a sub-path of a host without headers, it times all three on threads", async ({
  user,
  page,
  keep,
  browserName,
}, info) => {
  const server = await keep(startServer(["--no-isolation", deploy().top], noModels));
  const host = await keep(startFaultyHost(server.url));
  const methods = new Set<string>();
  page.on("request", (request) => methods.add(request.method()));
  await page.goto(host.url + SUB_PATH + UNHURRIED, { waitUntil: "commit" });
  await expect(page.getByText("It downloads up to 29 MB")).toBeVisible();
  await expect(user.fact("Build")).toHaveText("relaxed");
  expect(host.requests.filter((path) => /\.onnx|webgpu.*\.js/.test(path))).toEqual([]);

  await leaveOutTiny(page);
  await run(page);
  await expect(page.locator(".bar")).toHaveCount(3);
  const text = await textToCopy(page).inputValue();
  expect(text).toContain(`Browser: ${await page.evaluate(() => navigator.userAgent)}`);
  for (const line of [
    /^Threads: ([2-9]|\d\d)$/m,
    /^Build: relaxed$/m,
    browserName === "chromium" ? /^Adapter: .*swiftshader.*\(software/m : /^Adapter: .*\(software/m,
    /^lite, \d+×\d+ at 2×/m,
    /^ {2}CPU: [\d.]+ kpx\/s.*the same bytes/m,
    /^ {2}Kakudai WebGPU \(software\): [\d.]+ kpx\/s.* [01] levels? from the CPU$/m,
    /^ {2}ONNX Runtime WebGPU \(software\): [\d.]+ kpx\/s.* [012] levels? from the CPU$/m,
  ])
    expect(text).toMatch(line);
  // One request asks whether it is there, and one downloads it.
  expect(host.requests.filter((path) => path.endsWith("ort-webgpu.wasm"))).toHaveLength(2);
  expect([...methods].filter((method) => !/^(GET|HEAD)$/.test(method))).toEqual([]);
  expect(host.requests.filter((path) => !path.startsWith(`/${SUB_PATH}`))).toEqual([]);

  for (const [colorScheme, width] of [
    ["dark", 1280],
    ["light", 360],
  ] as const) {
    // Firefox's driver cannot set the theme.
    if (browserName === "chromium") await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 740 });
    const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
    expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0]?.html}`)).toEqual([]);
    expect(await page.locator("html").evaluate((html) => html.scrollWidth - html.clientWidth)).toBe(0);
    await page.screenshot({ path: info.outputPath(`${width}.png`), fullPage: true });
  }
});

test("the main page links to it, fetches none of it, and takes no update from under it", async ({
  user,
  page,
  keep,
}) => {
  const { site } = deploy();
  const host = await keep(startFaultyHost((await keep(startServer([site], noModels))).url));
  await user.open({}, host.url);
  await readyForOffline(page);
  expect(host.requests.filter((path) => path.includes("bench"))).toEqual([]);

  await user.unfold("Advanced");
  await user.link("Measure this device").click();
  await expect(user.button("Start")).toBeVisible();
  expect(await page.evaluate(async () => !!(await caches.match("index.html")))).toBe(true);

  const other = await page.context().newPage();
  await other.goto(host.url);
  publishUpdate(site, ["main.js"]);
  await other.evaluate(async () => void (await (await navigator.serviceWorker.ready).update()));
  await other.getByRole("button", { name: "Update", exact: true }).click();
  await expect(other.getByText("other tabs first")).toBeVisible();
});

test.describe(() => {
  test.use({ serviceWorkers: "block" });

  test("without an adapter it times the CPU, and can be stopped, run again and copied", async ({
    user,
    page,
    keep,
  }) => {
    const host = await keep(startFaultyHost((await keep(startServer([], noModels))).url));
    await page.addInitScript(NO_ADAPTER);
    await page.goto(host.url + UNHURRIED);
    await expect(user.fact("Adapter")).toHaveText("None");
    await expect(page.getByText("It downloads nothing large")).toBeVisible();

    host.fail(".onnx", neverAnswer);
    await user.button("Start").click();
    await expect.poll(() => host.unfinished()).toEqual(["/lib/lite/scale2x.onnx"]);
    await user.button("Stop").click();
    await expect(user.status()).toHaveText("Stopped before the end.");
    await expect.poll(() => host.unfinished()).toEqual([]);

    host.heal();
    await run(page);
    await expect(row(page, "engine")).toContainText(SPEED);
    for (const backend of ["webgpu", "ort-webgpu"]) await expectNoSpeed(page, backend, /no WebGPU adapter/);
    expect(host.requests.filter((path) => path.includes("webgpu"))).toEqual([]);

    await page.evaluate(() => {
      navigator.clipboard.writeText = async (text) => void Object.assign(window, { copied: text });
    });
    await user.button("Copy").click();
    await expect(page.getByText("Copied.")).toBeVisible();
    expect(await page.evaluate("copied")).toBe(await textToCopy(page).inputValue());
    await page.evaluate(() => {
      navigator.clipboard.writeText = () => Promise.reject(new Error("refused"));
    });
    await user.button("Copy").click();
    await expect(textToCopy(page)).toBeFocused();
  });

  test("a GPU that passes its test tiles and then errs is shown as wrong", async ({ user, page, keep }) => {
    // This is nothing to a test tile's floats, but 13 levels to a picture's packed pixel.
    const site = siteWithFault(`const { getMappedRange } = GPUBuffer.prototype;
      GPUBuffer.prototype.getMappedRange = function (...args) {
        const range = getMappedRange.apply(this, args);
        if (range.byteLength > 4004) new Uint32Array(range)[1000] += 39;
        return range;
      };`);
    await page.goto((await keep(startServer([site], noModels))).url + UNHURRIED);
    await expect(user.button("Start")).toBeVisible();
    await expect(page.getByText("It downloads nothing large")).toBeVisible();
    await leaveOutTiny(page);
    await run(page);
    await expectNoSpeed(page, "webgpu", /Wrong: 1\d levels from the CPU's result/);
    await expectNoSpeed(page, "ort-webgpu", /does not have ort-webgpu\.wasm/);
    await expect(row(page, "engine")).toContainText(SPEED);
  });

  test("a job that falls back to the CPU gives its reason and no speed", async ({ user, page, keep }) => {
    const site = siteWithFault(
      'GPUAdapter.prototype.requestDevice = async () => { throw new Error("no device"); };',
    );
    await page.goto((await keep(startServer([site], noModels))).url + UNHURRIED);
    await expect(user.button("Start")).toBeVisible();
    await run(page);
    await expectNoSpeed(page, "webgpu", /Not run on the GPU: .*no device/);
  });

  test(
    "a failed download is given as the reason, in each run anew",
    ofThePage,
    async ({ user, page, keep }) => {
      const host = await keep(startFaultyHost((await keep(startServer([], noModels))).url));
      host.fail("ort-webgpu.wasm", refuse(403));
      await page.goto(`${host.url}bench/?seconds=1`);
      await leaveOutTiny(page);
      await run(page);
      await expectNoSpeed(page, "ort-webgpu", /could not be loaded \(the host answered 403\)/);

      host.fail("ort-webgpu.wasm", refuse(410));
      await user.button("Run again").click();
      await expectNoSpeed(page, "ort-webgpu", /the host answered 410/);
      await expect(page.locator(".chart")).toHaveCount(1);
    },
  );

  test("a GPU that hangs ends at Stop, and at the budget", ofThePage, async ({ user, page, keep }) => {
    const site = siteWithFault("GPUAdapter.prototype.requestDevice = () => new Promise(() => {});");
    const { url } = await keep(startServer([site], noModels));
    await page.goto(url + UNHURRIED);
    await user.button("Start").click();
    await expect(user.status()).toContainText("on Kakudai WebGPU");
    await user.button("Stop").click();
    await expect(user.status()).toHaveText("Stopped before the end.");

    await page.goto(`${url}bench/?seconds=3`);
    await run(page);
    await expectNoSpeed(page, "webgpu", /Skipped: The time ran out/);
  });

  test(
    "it takes the site's models, and says which it skips or cannot fetch",
    ofThePage,
    async ({ user, page, keep }) => {
      const { skip } = testModel("waifu2x");
      test.skip(!!skip, `${skip}`);
      const host = await keep(startFaultyHost((await keep(startServer())).url));
      const weights = () => host.requests.filter((path) => path.endsWith(".bin"));
      await page.addInitScript(NO_ADAPTER);
      await page.goto(`${host.url}bench/?seconds=0.000001`);
      await run(page);
      await expect(row(page, "engine", "cunet")).toContainText("Skipped: The time ran out.");
      expect(weights()).toEqual([]);

      host.fail("upconv", refuse(403));
      await page.goto(host.url + UNHURRIED);
      await expect(user.button("Start")).toBeVisible();
      for (const box of await page.getByRole("checkbox").all()) await box.uncheck();
      await expect(user.button("Start")).toBeDisabled();
      for (const name of ["cunet 2.8 MB", "upconv7-art"]) await page.getByRole("checkbox", { name }).check();
      await expect(page.getByText("It downloads up to 3.9 MB")).toBeVisible();
      await run(page);
      await expect(row(page, "engine", "cunet")).toContainText(SPEED);
      await expect(row(page, "engine", "upconv7-art")).toContainText(/Failed: .*403/);
      expect(weights().filter((path) => !path.includes("upconv"))).toEqual([
        "/models/waifu2x/models-cunet/scale2.0x_model.bin",
      ]);
    },
  );
});
