import type { Page } from "@playwright/test";
import { apng } from "../support/animations.ts";
import { pattern } from "../support/pictures.ts";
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

test("on phones, nothing covers the picture, cuts a label off or hides an error", async ({
  user,
  page,
}, info) => {
  const sizes = [
    [360, 640],
    [390, 664],
    [667, 320],
    [844, 340],
  ] as const;
  const boxOf = async (selector: string) => (await page.locator(selector).boundingBox())!;
  await user.open({ format: "gif" });
  await user.choose(
    upload("a.png", apng([pattern(40, 30), pattern(40, 30)], [500, 500])),
    await png("b.png"),
  );
  await user.unfold("Advanced");
  for (const edges of ["extend", "wrap"]) {
    await user.field("Edges").selectOption(edges);
    await user.upscale();
  }
  await page.locator(".queue .item").first().click();
  await user.field("Left side").selectOption({ index: 1 });
  const labels = page.locator(".choice > span");
  await expect(labels).toHaveText(["Edges: Normal", "Edges: Repeating texture"]);
  for (const [width, height] of sizes) {
    await page.setViewportSize({ width, height });
    await page.evaluate(
      () =>
        [document.scrollingElement, ...document.querySelectorAll("main, .workspace")].map((part) =>
          part!.scrollTo(0, 0),
        ).length,
    );
    await page.screenshot({ path: info.outputPath(`batch-${width}.png`) });
    const [stage, bars, knob, tags] = [
      await boxOf(".stage"),
      await boxOf(".toolbars"),
      await boxOf(".split-knob"),
      await boxOf(".tags"),
    ];
    expect(bars.y).toBeGreaterThanOrEqual(stage.y + stage.height - 0.1);
    expect(knob.y).toBeGreaterThan(tags.y + tags.height);
    for (const part of [page.locator(".split-knob"), user.button("Next frame"), user.button("Fit in view")])
      await expect(part).toBeInViewport({ ratio: 0.99 });
    expect(await labels.evaluateAll((all) => all.map((one) => one.scrollWidth - one.clientWidth))).toEqual([
      0, 0,
    ]);
    const isOnTop = (control: Element) => {
      const { x, y, width } = control.getBoundingClientRect();
      return control.contains(document.elementFromPoint(x + width / 2, y + 4));
    };
    expect(await user.link().evaluate(isOnTop)).toBe(true);
    if (width < height) expect((await boxOf(".actions")).height).toBeLessThan(height / 5);
    expect(await overflowOf(page)).toBe(0);
  }

  await user.field("Use your own network").setInputFiles(upload("bad.onnx", "not a model"));
  for (const [width, height] of sizes) {
    await page.setViewportSize({ width, height });
    await page.getByText("Details", { exact: true }).scrollIntoViewIfNeeded();
    await expect(page.getByRole("alert").locator("strong")).toBeInViewport({ ratio: 0.99 });
    await page.screenshot({ path: info.outputPath(`error-${width}.png`) });
  }
});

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
