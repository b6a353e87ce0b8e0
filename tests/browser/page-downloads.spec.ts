// The page and its service worker, with downloads that stall, crawl or bring the wrong file.
import { zipOf } from "../support/archives.ts";
import { testModel } from "../support/data.ts";
import { type FaultyHost, sendHalf, signInPage, startFaultyHost, trickle } from "../support/faulty-host.ts";
import { pattern, toSharp } from "../support/pictures.ts";
import { scratchFolder } from "../support/scratch.ts";
import { startServer } from "../support/server.ts";
import { shortenSilences } from "../support/site-builds.ts";
import { userNetwork } from "../support/user-networks.ts";
import { test as base, deploy, expectUpscales, readyForOffline } from "./hosted-site.ts";
import { expect, test as pageTest, png, User, upload } from "./page-user.ts";

const test = base.extend<{ host: FaultyHost }>({
  host: async ({ keep }, use) => {
    const { site } = deploy();
    shortenSilences(site);
    const origin = await keep(startServer([site], { KAKUDAI_MODELS: scratchFolder() }));
    await use(await keep(startFaultyHost(origin.url)));
  },
});

const tiff = async () => upload("b.tiff", await toSharp(pattern(24, 16)).tiff().toBuffer());

test("half of lite is given up and aborted, and the next try works", async ({ page, host }, info) => {
  const user = new User(page);
  host.fail("lite/", sendHalf);
  await user.open({}, host.url);
  await page.waitForFunction(() => navigator.serviceWorker.controller);
  await user.choose(await png("first.png"));
  await expect(page.getByRole("alert")).toContainText(/The file \S+onnx could not be loaded: no answer/);
  await expect.poll(host.unfinished).toEqual([]);
  await page.screenshot({ path: info.outputPath("stalled.png") });

  // This reload leaves the service worker with stalled downloads, which must not hold the next ones up.
  await page.reload();
  await expect.poll(host.unfinished).not.toEqual([]);
  host.heal();
  await page.reload();
  await expectUpscales(page);
});

test("a stalled codec is given up, a slow one is waited for, and a wrong one is neither passed on whole nor kept", async ({
  page,
  host,
}) => {
  const user = new User(page);
  await user.open({}, host.url);
  await readyForOffline(page);
  host.fail("tiff-decoder.wasm", sendHalf);
  await user.choose(await tiff());
  await expect(page.getByRole("alert")).toContainText("tiff-decoder.wasm could not be loaded: no answer");
  await expect.poll(host.unfinished).toEqual([]);

  // It takes longer in all than a silence may.
  host.fail("tiff-decoder.wasm", trickle(8));
  expect(await user.result()).toMatchObject({ width: 48 });
  expect(host.requests.filter((path) => path.includes("tiff-decoder.wasm"))).toHaveLength(2);

  host.fail("gif-decoder.wasm", (response, original) =>
    trickle(0.3)(response, async () => (await original()).fill(7, 100, 110)),
  );
  const outcome = await page.evaluate(async (path) => {
    const content = await fetch(path)
      .then((answer) => answer.blob())
      .catch(() => "refused");
    return [content, !!(await caches.match(path))];
  }, "lib/gif-decoder.wasm");
  expect(outcome).toEqual(["refused", false]);
});

test("keeping shows how far it is, ends at a stall, and covers the back end that is needed", async ({
  page,
  host,
}, info) => {
  const user = new User(page);
  const [keepButton, kept] = [user.button("Keep for offline use"), page.getByText("work offline")];
  await user.open({}, host.url);
  await readyForOffline(page);
  await user.unfold("Advanced");
  // Half of this file is 14% of all that is to be kept.
  host.fail("avif-encoder.wasm", sendHalf);
  await keepButton.click();
  await expect(page.getByRole("button", { name: /^8[3-7]%$/ })).toBeVisible();
  await expect(page.getByText("Not all of it could be kept")).toBeVisible();
  await page.screenshot({ path: info.outputPath("not-kept.png") });
  await expect.poll(host.unfinished).toEqual([]);
  host.heal();
  await keepButton.click();
  await expect(kept).toBeVisible();

  await user.choose(upload("own.onnx", userNetwork().onnx));
  await expect(user.field("Model")).toHaveValue(/^own-/);
  await expect(keepButton).toBeVisible();
  await user.field("Model").selectOption("lite");
  await expect(kept).toBeVisible();
  await user.field("Back end").selectOption("ort-wasm");
  await expect(kept).toBeHidden();
  await keepButton.click();
  await expect(kept).toBeVisible();
  await host.stop();
  await page.reload();
  await expectUpscales(page);
  await expect(user.fact("Back end")).toContainText("ONNX");
});

pageTest("Cancel ends the reading of a file whose decoder hangs", async ({ user, page, baseURL }) => {
  const host = await startFaultyHost(baseURL!);
  host.fail("gif-decoder.js", (response) =>
    response.setHeader("Content-Type", "text/javascript").end("export default () => { for (;;); };"),
  );
  await user.open({}, host.url);
  await user.choose(upload("a.gif", await toSharp(pattern(6, 4)).gif().toBuffer()));
  await user.button("Upscale").click();
  await expect(page.locator(".status")).toContainText("Reading");
  await expect.poll(() => host.requests).toContain("/lib/gif-decoder.wasm");
  await user.button("Cancel").click();
  // The decoder's own deadline would end it too, but in other words.
  await expect(page.getByRole("alert")).toContainText("Reading this file was cancelled");
  await user.button("Remove a.gif").click();
  await expectUpscales(page);
  await host.stop();
});

pageTest(
  "a failed download is told by its file and its cause, and is tried again",
  async ({ user, page, baseURL }, info) => {
    const { skip } = testModel("waifu2x");
    pageTest.skip(!!skip, `${skip}`);
    const [host, alert] = [await startFaultyHost(baseURL!), page.getByRole("alert")];
    host.fail(".bin", signInPage);
    await user.open({ model: "upconv7-art" }, host.url);
    await user.choose(await png("a.png"));
    await user.upscale();
    await expect(alert.locator("strong")).toHaveText("The model could not be fetched");
    await expect(alert.locator("[lang=en]")).toHaveText(/^(a\.png: )?The file \S+\.bin .*perhaps to sign in/);
    await page.screenshot({ path: info.outputPath("sign-in.png") });

    // Without the type, Firefox reports an error of its own to the page.
    host.fail("archive.js", (response) =>
      response.writeHead(503, { "Content-Type": "text/javascript" }).end(),
    );
    await user.choose(upload("b.cbz", zipOf([["1.png", (await png("")).buffer]])));
    await expect(alert.locator("[lang=en]")).toHaveText(/^The file archive\.js could not be loaded/);
    host.heal();
    await user.upscale();
    await expect(user.states()).toHaveText([/^Done/, /^Done/]);
    await host.stop();
  },
);
