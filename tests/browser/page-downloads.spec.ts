// The page and its service worker, with downloads that stall, crawl or bring the wrong file.
import { type FaultyHost, sendHalf, startFaultyHost, trickle } from "../support/faulty-host.ts";
import { pattern, toSharp } from "../support/pictures.ts";
import { scratchFolder } from "../support/scratch.ts";
import { startServer } from "../support/server.ts";
import { shortenSilences } from "../support/site-builds.ts";
import { userNetwork } from "../support/user-networks.ts";
import { test as base, deploy, expectUpscales, readyForOffline } from "./hosted-site.ts";
import { expect, png, User, upload } from "./page-user.ts";

const test = base.extend<{ host: FaultyHost }>({
  host: async ({ keep }, use) => {
    const { site } = deploy();
    shortenSilences(site);
    const origin = await keep(startServer([site], { KAKUDAI_MODELS: scratchFolder() }));
    await use(await keep(startFaultyHost(origin.url)));
  },
});

const tiff = async () => upload("b.tiff", await toSharp(pattern(24, 16)).tiff().toBuffer());

test("half of lite is given up and aborted, and the next try works", async ({ page, host }) => {
  const user = new User(page);
  host.fail("lite/", sendHalf);
  await user.open({}, host.url);
  await page.waitForFunction(() => navigator.serviceWorker.controller);
  await user.choose(await png("first.png"));
  await expect(page.getByRole("alert")).toContainText(/The file \S+onnx could not be loaded: no answer/);
  await expect.poll(host.unfinished).toEqual([]);

  // This reload leaves the service worker with stalled downloads, which must not hold the next ones up.
  await page.reload();
  await expect.poll(host.unfinished).not.toEqual([]);
  host.heal();
  await page.reload();
  await expectUpscales(page);
});

test("a slow codec is waited for, and a wrong one is neither passed on whole nor kept", async ({
  page,
  host,
}) => {
  const user = new User(page);
  await user.open({}, host.url);
  await readyForOffline(page);
  host.fail("tiff-decoder.wasm", trickle(8));
  await user.choose(await tiff());
  expect(await user.result()).toMatchObject({ width: 48 });
  expect(host.requests.filter((path) => path.includes("tiff-decoder.wasm"))).toHaveLength(1);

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
}) => {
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
