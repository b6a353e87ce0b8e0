import type { Page } from "@playwright/test";
import { expect, png, test, upload } from "./page-user.ts";

const overflowOf = (page: Page) =>
  page.locator("html").evaluate((html) => html.scrollWidth - html.clientWidth);

test.describe(() => {
  test.use({ viewport: { width: 390, height: 664 } });

  test("a failure shows beside the button, and controls suit fingers", async ({ user, page }, info) => {
    await user.open();
    await page.screenshot({ path: info.outputPath("welcome.png") });
    await user.choose(await png("a.png"), await png("b.png"));
    await user.upscale();
    await page.screenshot({ path: info.outputPath("done.png") });
    await user.radio("Custom").check();
    await user.unfold("Advanced");
    await user.field("Use your own network").setInputFiles(upload("bad.onnx", "not a model"));
    await user.field("Edges").scrollIntoViewIfNeeded();
    await user.upscale();
    await expect(page.getByRole("alert")).toBeInViewport();
    await page.screenshot({ path: info.outputPath("failure.png") });

    const faults = await page
      .locator("button, a, select, summary, label.button, .segments label, [type=number]")
      .evaluateAll((controls) =>
        controls.flatMap((control) => {
          const { width, height } = control.getBoundingClientRect();
          const zooms =
            control.matches("select, input") && Number.parseFloat(getComputedStyle(control).fontSize) < 16;
          return zooms || (width > 0 && Math.min(width, height) < 43.9)
            ? [control.outerHTML.slice(0, 80)]
            : [];
        }),
      );
    expect(faults).toEqual([]);
  });
});

for (const [width, height] of [
  [800, 280],
  [667, 320],
  [844, 340],
] as const) {
  test.describe(() => {
    test.use({ viewport: { width, height } });

    test(`sideways at ${width}×${height}, everything is within reach`, async ({ user, page }, info) => {
      await user.open();
      await expect(user.button("Choose pictures")).toBeInViewport({ ratio: 1 });
      await page.screenshot({ path: info.outputPath("welcome.png") });
      await user.choose(await png("a.png"), upload("b.png", "text"));
      await expect(page.getByRole("application")).toHaveCSS("touch-action", "pan-y");
      await expect(page.locator(".queue")).toBeInViewport();
      await expect(user.radio("Drawing")).toBeInViewport();
      await user.upscale();
      for (const part of [page.locator(".messages .message"), user.link()])
        await expect(part).toBeInViewport({ ratio: 0.9 });
      await page.screenshot({ path: info.outputPath("done.png") });
      expect(await overflowOf(page)).toBe(0);
      await user.field("Format").scrollIntoViewIfNeeded();
      for (const part of [user.field("Format"), page.getByRole("application")])
        await expect(part).toBeInViewport({ ratio: 0.9 });
      await page.screenshot({ path: info.outputPath("settings.png") });
    });
  });
}

test.describe(() => {
  test.use({ viewport: { width: 320, height: 568 } });

  test("Japanese fits 320 pixels", async ({ user, page }, info) => {
    await page.addInitScript(() => Object.defineProperty(navigator, "languages", { value: ["ja"] }));
    await user.open();
    expect(await overflowOf(page)).toBe(0);
    await page.locator("#pictures").setInputFiles([await png("a.png"), await png("b.png")]);
    for (const scale of ["2×", "3×"]) {
      await user.radio(scale).check();
      await user.button("拡大する").click();
      await expect(user.status()).toContainText("完了");
    }
    await user.unfold("詳細設定");
    expect(await overflowOf(page)).toBe(0);
    await page.screenshot({ path: info.outputPath("japanese.png"), fullPage: true });
  });
});

test("a browser that is too old is told so", async ({ page }) => {
  await page.addInitScript(() => Reflect.deleteProperty(Array.prototype, "toSorted"));
  await page.goto("./");
  await expect(page.getByText("too old for Kakudai. Use Chrome 111")).toBeVisible();
  await expect(page.locator("#app")).toBeEmpty();
});
