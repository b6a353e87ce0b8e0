import { AxeBuilder } from "@axe-core/playwright";
import type { Locator, Page } from "@playwright/test";
import { inOneBrowser } from "../support/browsers.ts";
import { expect, largePng, png, SLOW, test, upload } from "./page-user.ts";

async function expectUsable(page: Page, state: string) {
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
  expect(
    violations.map(({ id, nodes }) => `${id}: ${nodes[0]?.html}`),
    state,
  ).toEqual([]);
  const overflow = await page.locator("html").evaluate((html) => html.scrollWidth - html.clientWidth);
  expect(overflow, state).toBe(0);
}

for (const [colorScheme, width] of [
  ["light", 360],
  ["dark", 1280],
] as const) {
  test.describe(() => {
    test.use({ colorScheme, viewport: { width, height: 740 } });

    test(`axe finds nothing in the ${colorScheme} theme at ${width} px`, async ({
      user,
      page,
      browserName,
    }) => {
      test.skip(
        browserName === "firefox" && colorScheme === "dark",
        "unsupported: Firefox's driver cannot set the theme",
      );
      await user.open(SLOW);
      const [red] = await user.colourAt(page.locator("header"), 0.01, 0.1);
      expect(red! < 128).toBe(colorScheme === "dark");
      await expectUsable(page, "empty");

      await user.choose(
        await png("a-long-name-".repeat(9)),
        upload("notes.txt", "text"),
        await largePng("b.png"),
      );
      await user.button("Upscale").click();
      await expect(user.states()).toHaveText([/Done/, /cannot be read/, "Working"]);
      await expectUsable(page, "working");

      await user.button("Cancel").click();
      await page.locator(".queue .item").first().click();
      for (const section of ["Advanced", "Details"]) await user.unfold(section);
      await expectUsable(page, "finished, with a failure");
    });
  });
}

test("the keyboard alone goes from the sample to the file", async ({ user, page }) => {
  async function tabTo(control: Locator) {
    await expect(control).toBeEnabled();
    for (let presses = 0; presses < 40; presses++) {
      if (await control.evaluate((element) => element === document.activeElement)) break;
      await page.keyboard.press("Tab");
    }
    await expect(control).toBeFocused();
  }
  await user.open({ kind: "pixels" });
  await tabTo(user.button("Try the sample"));
  await page.keyboard.press("Enter");
  await tabTo(user.radio("2×"));
  await page.keyboard.press("ArrowRight");
  await tabTo(user.button("Upscale"));
  await page.keyboard.press("Enter");
  await tabTo(user.link());
  await expect(page.getByRole("status")).toContainText("960 × 720");
  const { name } = await user.save(user.link(), () => page.keyboard.press("Enter"));
  expect(name).toBe("sample-upscaled.png");
});

for (const [languages, tag, upscale, failure] of [
  [["ja-JP", "en"], "ja", "拡大する", "この形式は読み込めません"],
  [["fr", "zh-CN"], "zh-Hans", "开始放大", "无法读取这种文件"],
  [["zh-TW"], "zh-Hant", "開始放大", "請先儲存為 PNG 或 JPEG"],
  [["de"], "en", "Upscale", "This kind of file cannot be read"],
] as const) {
  test(`a browser set to ${languages} gets ${tag}`, async ({ user, page }) => {
    await page.addInitScript((value) => Object.defineProperty(navigator, "languages", { value }), languages);
    await user.open();
    await expect(page.locator("html")).toHaveAttribute("lang", tag);
    await expect(user.button(upscale)).toBeVisible();
    await page.locator("#pictures").setInputFiles(upload("notes.txt", "text"));
    await expect(page.getByRole("alert")).toContainText(failure);
  });
}

const ofFiles = inOneBrowser("the test reads the files itself");

test("the manifest describes an app whose icons exist", ofFiles, async ({ user, page, request }) => {
  await user.open();
  const href = await page.locator("link[rel=manifest]").getAttribute("href");
  const manifest = await (await request.get(href!)).json();
  expect(manifest).toMatchObject({ name: "Kakudai", display: "standalone", start_url: "./" });
  expect(manifest.icons.map(({ sizes }) => sizes)).toEqual(expect.arrayContaining(["192x192", "512x512"]));
  for (const { src, type } of manifest.icons)
    expect((await request.get(src)).headers()["content-type"]).toContain(type);
});
