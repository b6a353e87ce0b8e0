// Finished work is never lost, done twice, or offered as something else.
import { entriesOf } from "../support/archives.ts";
import { expect, largePng, png, SLOW, smallPng as small, test, upload } from "./page-user.ts";

test("an earlier result stays, marked with its settings, and two can be compared", async ({
  user,
  page,
}, info) => {
  await user.open();
  await user.choose(await png("a.png"));
  await user.upscale();
  await user.radio("3×").check();
  await expect(user.status()).toContainText("Earlier result · lite · 2× · PNG");
  await expect(user.states()).toContainText(["Earlier result"]);
  expect(await user.savedWidth()).toBe(48);
  await page.screenshot({ path: info.outputPath("earlier.png") });

  await user.radio("Pixel art").check();
  await user.upscale();
  await expect(user.status()).toContainText("Done · 72 × 48");
  await user.field("Left side").selectOption({ label: "lite · 2× · PNG" });
  await expect(page.getByAltText("The result")).toHaveCount(2);
  await page.screenshot({ path: info.outputPath("compared.png") });
  await user.field("Right side").selectOption({ label: "lite · 2× · PNG" });
  await expect(user.fact("Model")).toHaveText("lite");
  expect(await user.savedWidth()).toBe(48);

  await user.button("Discard this result").click();
  await expect(user.fact("Model")).toHaveText("nearest");
  await user.button("Undo").click();
  await user.radio("Drawing").check();
  await user.field("Model").selectOption("lite");
  await user.radio("2×").check();
  await user.upscale();
  await expect(user.status()).toContainText("All is done");
  expect(await user.marks("result")).toBe(2);
});

test("an error goes with its cause, and details name only a model that ran", async ({ user, page }) => {
  await user.open({ scale: 1 });
  await user.choose(await png("a.png"));
  await user.upscale();
  await expect(user.fact("Model")).toHaveText("None: only resized");
  await user.unfold("Advanced");
  await user.field("Use your own network").setInputFiles(upload("bad.onnx", "not a model"));
  await user.upscale();
  await expect(user.states()).toHaveText([/model is damaged/]);
  await expect(user.status()).toContainText("Earlier result");
  await user.field("Model").selectOption("lite");
  await user.radio("2×").check();
  await expect(page.getByAltText("Preview")).toBeVisible();
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("results outlast a reload, a removal can be undone, and clearing clears storage", async ({
  user,
  page,
}, info) => {
  await user.open();
  await user.choose(...(await Promise.all(["1.png", "2.png", "3.png"].map(small))));
  await user.upscale();
  const { bytes } = await user.save(user.link("Save 2.png"));
  await expect.poll(() => user.storedCount()).toBe(7);
  await page.reload();
  await expect(user.states()).toHaveText([/^Done ·/, /^Done, saved/, /^Done ·/]);
  await expect(page.getByAltText("The result")).toBeVisible();

  await user.doubleClick(user.button("Remove 1.png"));
  await expect(page.locator(".queue .name")).toHaveText(["2.png", "3.png"]);
  await user.button("Clear all").click();
  await expect.poll(() => user.storedCount()).toBe(0);
  await page.screenshot({ path: info.outputPath("cleared.png") });
  for (const count of [2, 3]) {
    await user.button("Undo").click();
    await expect(user.states()).toHaveCount(count);
  }
  await expect.poll(() => user.storedCount()).toBe(7);
  await page.reload();
  await expect(page.locator(".queue .name")).toHaveText(["1.png", "2.png", "3.png"]);
  expect((await user.save(user.link("Save 2.png"))).bytes.equals(bytes)).toBe(true);
});

test("without storage, the page says so and asks before it is left, until the result is saved", async ({
  user,
  page,
}) => {
  await page.addInitScript(() => {
    IDBObjectStore.prototype.put = () => {
      throw new DOMException("full", "QuotaExceededError");
    };
  });
  await user.open();
  await user.choose(await small("a.png"));
  await user.upscale();
  await expect(page.getByText("storage is full or blocked")).toBeVisible();
  await expect(page.getByText(/Results stay|may delete/)).toHaveCount(0);
  expect(await user.asksBeforeLeaving()).toBe(true);
  expect(await user.savedWidth()).toBe(12);
  expect(await user.asksBeforeLeaving()).toBe(false);
});

test("a picture that is added during a run is taken, and one that is removed is given up", async ({
  user,
}) => {
  await user.open(SLOW);
  await user.choose(await largePng("large.png"));
  await user.button("Upscale").click();
  await user.choose(await small("late.png"));
  await expect(user.states()).toHaveText(["Working", "Waiting"]);
  await user.button("Remove large.png").click();
  await expect(user.states()).toHaveText([/Done/]);
});

test("a long list follows the job and tells long names apart, and names fit any file system", async ({
  user,
  page,
}, info) => {
  await user.open({ kind: "pixels" });
  const { buffer } = await small("");
  const names = Array.from({ length: 60 }, (_, index) => `${"長い名前".repeat(20)}\u202e-${index}.png`);
  await user.choose(...names.map((name) => upload(name, buffer)));
  await user.upscale();
  const last = page.locator(".queue li").last();
  await expect(last).toContainText("Done");
  await expect(last.getByText("-59.png")).toBeInViewport({ ratio: 0.99 });
  await page.screenshot({ path: info.outputPath("list.png") });
  const saved = entriesOf((await user.save(user.button("as ZIP"))).bytes).map(([name]) => name);
  expect(new Set(saved).size).toBe(60);
  expect(saved.filter((name) => name.length > 255 || name.includes("\xe2\x80\xae"))).toEqual([]);
});

test("a double click adds the sample once, and a drop without files gets a word", async ({ user, page }) => {
  await user.open({ kind: "pixels" });
  await user.button("Try the sample").dblclick();
  await expect(page.getByAltText("The original")).toBeVisible();
  await page.evaluate(() => {
    const dataTransfer = new DataTransfer();
    dataTransfer.setData("text/uri-list", "about:blank");
    document.body.dispatchEvent(
      Object.assign(new Event("drop", { bubbles: true, cancelable: true }), { dataTransfer }),
    );
  });
  await expect(page.getByText("That held no files")).toBeVisible();
  await expect(user.states()).toHaveCount(1);
});
