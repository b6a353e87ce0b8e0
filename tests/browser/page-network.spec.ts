// The page without a network, and with a host that fails for a while.
import type { Page } from "@playwright/test";
import { testModel } from "../support/data.ts";
import { neverAnswer, passOn, refuse, startFaultyHost } from "../support/faulty-host.ts";
import { pattern, toSharp } from "../support/pictures.ts";
import { type Server, startServer } from "../support/server.ts";
import { deploy, expectThreads, expectUpscales, readyForOffline, test } from "./hosted-site.ts";
import { expect, User, upload } from "./page-user.ts";

const { skip } = testModel("waifu2x");
test.skip(!!skip, `${skip}`);

const photo = async (format: "jpeg" | "tiff") =>
  upload(`b.${format}`, await toSharp(pattern(24, 16)).toFormat(format, { quality: 50 }).toBuffer());

/** The site behind a host that is not serve.py. */
async function host(keep: <T extends Server>(server: Promise<T>) => Promise<T>, ...args: string[]) {
  const origin = await keep(startServer([...args, deploy().site]));
  return keep(startFaultyHost(origin.url));
}

/** Neither driver takes a service worker offline, so the host stops and the page is told. */
async function goOffline(page: Page, server: Server): Promise<void> {
  await server.stop();
  await page.evaluate(() => {
    Object.defineProperty(navigator, "onLine", { value: false });
    dispatchEvent(new Event("offline"));
  });
}

test("offline, the nearest noise level stands in, and what is not there is marked and called offline", async ({
  page,
  keep,
}, info) => {
  const [user, server] = [new User(page), await host(keep)];
  await page.goto(server.url);
  await expectUpscales(page);
  await readyForOffline(page);
  await goOffline(page, server);

  await user.choose(await photo("jpeg"));
  await expect(user.field("Noise reduction")).toContainText("Automatic (None)");
  await expect(user.field("Noise reduction")).toContainText("High (not available offline)");
  await expect(user.field("Model")).toContainText("(Real-CUGAN) (not available offline)");
  await user.upscale();
  await expect(page.locator(".notes")).toContainText("Noise level -1 stood in for level 2");
  await expect(user.fact("Model")).toHaveText("cunet");
  await user.choose(await photo("tiff"));
  await expect(page.getByRole("alert")).toContainText("You are offline");
  await page.screenshot({ path: info.outputPath("offline.png") });
});

test("a model that was kept works offline at every level and with every format", async ({ page, keep }) => {
  const [user, server] = [new User(page), await host(keep)];
  await page.goto(server.url);
  await readyForOffline(page);
  await user.field("Model").selectOption("upconv7-art");
  await user.unfold("Advanced");
  await user.button("Keep for offline use").click();
  await expect(page.getByText("work offline")).toBeVisible();
  await server.stop();
  await page.reload();
  await user.choose(await photo("tiff"));
  await user.field("Format").selectOption("webp");
  expect(await user.result()).toMatchObject({ width: 48 });
  await expect(user.fact("Model")).toHaveText("upconv7-art");
  await expect(user.fact("Noise reduction")).toHaveText("1 · Medium");
});

test("a host may leave HEIC out, but a codec that fails is not called kept", async ({ page, keep }) => {
  const [user, server] = [new User(page), await host(keep)];
  await user.open({}, server.url);
  await readyForOffline(page);
  await user.unfold("Advanced");
  for (const [status, words] of [
    [503, "Not all of it could be kept"],
    [404, "work offline"],
  ] as const) {
    server.fail("heic-decoder", refuse(status));
    await user.button("Keep for offline use").click();
    await expect(page.getByText(words)).toBeVisible();
  }
});

test("a click that comes before the upscaler has started still runs the usual model", async ({
  page,
  keep,
}) => {
  const [user, server] = [new User(page), await host(keep)];
  const held: (() => unknown)[] = [];
  server.fail(".wasm", (...exchange) => held.push(() => passOn(...exchange)));
  await page.goto(server.url);
  await user.choose(await photo("jpeg"));
  await user.button("Upscale").click();
  server.heal();
  for (const answer of held) answer();
  await expect(user.link()).toBeVisible();
  await expect(user.fact("Model")).toHaveText("cunet");
});

test("a passing error on the list of models is neither believed nor kept", async ({ page, keep }) => {
  const [user, server] = [new User(page), await host(keep)];
  server.fail("index.json", refuse(429));
  await page.goto(server.url);
  await expect(page.getByText("until the list of models can be fetched")).toBeVisible();
  server.heal();
  await expect(user.field("Model")).toHaveValue("cunet");
  await user.unfold("Get more models");
  await expect(page.getByText("npx kakudai models copy swin-art", { exact: true })).toBeVisible();

  await readyForOffline(page);
  await page.reload();
  await expect.poll(() => page.evaluate(async () => !!(await caches.match("models/index.json")))).toBe(true);
  for (const fault of [refuse(503), refuse(503), neverAnswer]) {
    server.fail(fault === neverAnswer ? "/" : "index.json", fault);
    await page.reload();
    await expectThreads(page);
    // Read at once: this must not be the page's later attempt.
    expect(await user.field("Model").inputValue()).toBe("cunet");
  }
});

test("on a first visit, a list of models that never comes costs no isolation", async ({ page, keep }) => {
  const server = await host(keep, "--no-isolation");
  server.fail("index.json", neverAnswer);
  await page.goto(server.url, { waitUntil: "commit" });
  await expectThreads(page);
  await expectUpscales(page);
});
