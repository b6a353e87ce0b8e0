// Storage is the one list: it outlasts a reload and moved files, and every tab shows it.
import { renameSync } from "node:fs";
import { join } from "node:path";
import { testModel } from "../support/data.ts";
import { startFaultyHost } from "../support/faulty-host.ts";
import { filesUnder, folderWith } from "../support/folders.ts";
import { pattern, toSharp } from "../support/pictures.ts";
import { expect, largePng, png, SLOW, smallPng, test, upload } from "./page-user.ts";

const pictures = (count: number) =>
  Promise.all(Array.from({ length: count }, (_, index) => smallPng(`${index + 1}.png`)));

test("a batch goes on after a cancel and a reload, and adding it again makes only what is missing", async ({
  user,
  page,
}, info) => {
  const files = (await pictures(12)).with(5, await largePng("6.png"));
  await user.open(SLOW);
  await user.choose(...files);
  await expect(page.locator(".queue .thumbnail img")).toHaveCount(12);
  await user.button("Upscale").click();
  await expect(user.states().nth(5)).toHaveText("Working");
  await user.button("Cancel").click();
  await expect.poll(() => user.storedCount()).toBe(17);
  await page.reload();
  await expect(page.getByText("5 of 12 done")).toBeVisible();
  await expect(page.locator(".queue .thumbnail img")).toHaveCount(12);
  await page.screenshot({ path: info.outputPath("reloaded.png") });

  await user.button("Remove 6.png").click();
  // Another picture of the same name is not the same picture.
  await user.choose(...files.toSpliced(5, 1), await png("1.png", pattern(4, 6)));
  await expect(page.getByText("11 files were in the list already")).toBeVisible();
  await user.upscale();
  await expect(page.getByText("12 of 12 done")).toBeVisible();
  expect(await user.marks("result")).toBe(7);
  await user.button("Undo").click();
  await expect(user.states().nth(5)).toHaveText("900 × 700");
});

test("pictures outlast the renaming of their folder", async ({ user, page }) => {
  const folder = folderWith(
    Object.fromEntries((await pictures(2)).map(({ name, buffer }) => [name, buffer])),
  );
  await user.open();
  await user.field("Pictures").setInputFiles(filesUnder(folder).map((name) => join(folder, name)));
  await expect.poll(() => user.storedCount()).toBe(2);
  renameSync(folder, `${folder}-renamed`);
  await page.locator(".queue .item").last().click();
  await expect(page.getByAltText("The original")).toBeVisible();
  await user.upscale();
  await user.button("Remove 2.png").click();
  await expect.poll(() => user.storedCount()).toBe(2);
  await user.button("Undo").click();
  await expect.poll(() => user.storedCount()).toBe(4);
  await page.reload();
  await expect(user.states()).toHaveText([/^Done/, /^Done/]);
  await user.radio("3×").check();
  await user.upscale();
  expect(await user.savedWidth()).toBe(18);
});

test("two tabs show one list, share its work, and either can undo a clearing", async ({
  user,
  page,
}, info) => {
  await user.open({ tta: 8 });
  await user.choose(
    ...(await Promise.all(["1.png", "2.png", "3.png"].map((name) => png(name, pattern(96, 96))))),
  );
  const other = await user.openTab();
  await expect(other.states()).toHaveText(Array(3).fill("96 × 96"));
  for (const tab of [user, other]) await tab.button("Upscale").dispatchEvent("click");
  for (const tab of [user, other]) await expect(tab.states()).toHaveText(Array(3).fill(/^Done/));
  expect((await user.marks("result")) + (await other.marks("result"))).toBe(3);

  await other.button("Clear all").click();
  await page.bringToFront();
  await expect(page.getByText("Removed 3 files and 3 results.")).toBeVisible();
  await expect(user.states()).toHaveCount(0);
  await expect(page.getByText("storage is full")).toHaveCount(0);
  await page.screenshot({ path: info.outputPath("cleared-elsewhere.png") });
  await user.button("Undo").click();
  await expect(other.states()).toHaveText(Array(3).fill(/^Done/));
  await expect(other.button("Undo")).toHaveCount(0);
  await page.reload();
  await expect(user.states()).toHaveText(Array(3).fill(/^Done/));
  expect(await user.savedWidth()).toBe(192);
});

for (const isGranted of [true, false]) {
  test(`the page asks for lasting storage, and tells the truth if that is ${isGranted ? "granted" : "refused"}`, async ({
    user,
    page,
  }) => {
    await page.addInitScript((answer) => {
      if (!isSecureContext) return;
      StorageManager.prototype.persisted = async () => false;
      StorageManager.prototype.persist = async () => answer;
    }, isGranted);
    await user.open();
    await user.choose(await smallPng("a.png"));
    await user.upscale();
    await expect(page.locator(".queue-head")).toContainText(
      isGranted ? "Results stay" : "may delete results",
    );
    await expect.poll(user.asksBeforeLeaving).toBe(!isGranted);
    await user.save();
    await expect.poll(user.asksBeforeLeaving).toBe(false);
  });
}

test("a result at a stand-in noise level is done only until the right level can be had", async ({
  user,
  page,
  baseURL,
}) => {
  const { skip } = testModel("waifu2x");
  test.skip(!!skip, `${skip}`);
  const host = await startFaultyHost(baseURL!);
  const setOnline = (value: boolean) =>
    page.evaluate((value) => {
      Object.defineProperty(navigator, "onLine", { value, configurable: true });
      dispatchEvent(new Event(value ? "online" : "offline"));
    }, value);
  await user.open({ model: "upconv7-art" }, host.url);
  await user.choose(await smallPng("clean.png"));
  await user.upscale();
  host.fail("noise2", (response) => response.destroy());
  await setOnline(false);
  await user.choose(upload("noisy.jpg", await toSharp(pattern(24, 16)).jpeg({ quality: 50 }).toBuffer()));
  await user.upscale();
  await expect(page.getByText("2 of 2 done")).toBeVisible();

  host.heal();
  await setOnline(true);
  await expect(page.getByText("1 of 2 done")).toBeVisible();
  await user.upscale();
  await expect(page.getByText("2 of 2 done")).toBeVisible();
  await expect(user.fact("Noise reduction")).toHaveText("2 · High");
  const labels = await user.field("Right side").locator("option").allTextContents();
  expect(new Set(labels).size).toBe(2);
  await host.stop();
});
