import { readFile } from "node:fs/promises";
import sharp from "sharp";
import { skipUnless, testData, testModel } from "../support/data.ts";
import { decode, draw, maxDifference, pattern, pixelAt, psnr, toSharp } from "../support/pictures.ts";
import { scratchFolder } from "../support/scratch.ts";
import { startServer } from "../support/server.ts";
import { expect, largePng, png, SLOW, test, upload } from "./page-user.ts";

for (const isolated of [true, false]) {
  test(`cunet gives the reference pixels ${isolated ? "with" : "without"} isolation`, async ({
    user,
    page,
  }) => {
    const input = testData("reference/input.png");
    const reference = testData("reference/waifu2x/models-cunet/noise1_scale2.0x_model.png");
    const skip = skipUnless(input, reference, testModel("waifu2x/models-cunet"));
    test.skip(!!skip, `${skip}`);
    const server = await startServer(isolated ? [] : ["--no-isolation"]);
    await user.open({ model: "", threads: 2 }, server.url);
    await expect(user.field("Model")).toHaveValue("cunet");
    await user.choose(upload("input.png", await readFile(input.path)));
    await user.field("Noise reduction").selectOption("1");

    expect(maxDifference(await user.result(), await decode(reference.path))).toBeLessThanOrEqual(1);

    await user.unfold("Details");
    await expect(user.fact("Threads")).toHaveText(isolated ? "2" : "1");
    await expect(user.fact("Cross-origin isolation")).toHaveText(isolated ? "On" : "Off");
    await expect(user.fact("Back end")).toHaveText("CPU");
    await expect(user.fact("Click to picture")).toHaveText(/\d ms/);
    await expect(page.getByText(/only one thread.*Cross-Origin-Opener-Policy/)).toHaveCount(isolated ? 0 : 1);
    await server.stop();
  });
}

test("with no model installed, a newcomer upscales the sample and touches no setting", async ({
  user,
  page,
}) => {
  const server = await startServer([], { KAKUDAI_MODELS: scratchFolder() });
  await user.open({ model: "" }, server.url);
  await expect(user.button("Upscale")).toBeDisabled();
  await expect(user.field("Model").locator("option")).toHaveText(["Fast (lite)", "Fastest (tiny)"]);
  await expect(page.getByText("built-in model stands in")).toBeVisible();
  await user.unfold("Get more models");
  await expect(page.getByText("npx kakudai models get cunet")).toBeVisible();

  await user.button("Try the sample").click();
  await expect(page.getByText("320 × 240 → 640 × 480")).toBeVisible();
  await expect(page.getByRole("status")).toHaveText(/About \d+ (second|minute)s? on this device/);
  await user.upscale();
  const { name, bytes } = await user.save();

  expect(name).toBe("sample-upscaled.png");
  const [drawing, sample] = ["art/sample.svg", "static/sample.png"].map((file) =>
    sharp(new URL(`../../web/app/${file}`, import.meta.url).pathname)
      .resize(640)
      .removeAlpha()
      .png()
      .toBuffer(),
  );
  const truth = await decode(await drawing!);
  expect(psnr(await decode(bytes), truth)).toBeGreaterThan(psnr(await decode(await sample!), truth) + 1);
  await expect
    .poll(() => Promise.all(["click", "result", "painted"].map((mark) => user.marks(mark))))
    .toEqual([1, 1, 1]);
  await server.stop();
});

test("a job shows tiles and the time left, guards the tab, and can be cancelled", async ({ user, page }) => {
  await page.addInitScript(() => {
    const mark = (state: string) => Object.assign(document.documentElement.dataset, { screen: state });
    const request = async () => mark("awake") && { release: async () => mark("free") };
    Object.defineProperty(navigator, "wakeLock", { value: { request } });
  });
  const { asksBeforeLeaving } = user;
  await user.open({ ...SLOW, scale: 2, tile: 64 });
  await user.choose(await png("large.png", pattern(200, 8000)));
  await user.button("Upscale").click();

  await expect(page.getByText(/\d+ (second|minute)s? left/)).toBeVisible();
  const alphaOfRow = (canvas: HTMLCanvasElement, row: number) =>
    canvas.getContext("2d")!.getImageData(0, row * (canvas.height - 1), 1, 1).data[3];
  await expect.poll(() => page.locator("canvas").evaluate(alphaOfRow, 0)).toBe(255);
  expect(await page.locator("canvas").evaluate(alphaOfRow, 1)).toBe(0);
  await expect(user.field("Format")).toBeDisabled();
  await expect(page.locator(".queue .pie")).toHaveAttribute("style", /--done: 0\.\d*[1-9]/);
  // An animation would take time from the job.
  await expect.poll(() => page.evaluate(() => document.getAnimations().length)).toBe(0);
  await expect(page.locator("html")).toHaveAttribute("data-screen", "awake");
  expect(await asksBeforeLeaving()).toBe(true);

  await user.button("Cancel").click();
  await expect(user.button("Upscale")).toBeEnabled();
  await expect(page.locator("html")).toHaveAttribute("data-screen", "free");
  expect(await asksBeforeLeaving()).toBe(false);
  await expect(user.link()).toHaveCount(0);
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("a part is previewed, again after each change, until the job starts", async ({ user, page }) => {
  const preview = page.getByRole("img", { name: "Preview" });
  await user.open(SLOW);
  await user.choose(await largePng("large.png"));
  await expect(preview).toBeVisible();
  const [part, whole] = await Promise.all(
    [preview, page.getByAltText("The original")].map((img) => img.boundingBox()),
  );
  expect(part!.width).toBeLessThan(whole!.width / 2);

  await user.radio("Pixel art").check();
  await user.radio("3×").check();
  await user.button("1:1").click();
  const overhang = (img: HTMLImageElement) => Math.abs(img.naturalWidth - img.clientWidth);
  await expect.poll(() => preview.evaluate(overhang)).toBe(0);

  await user.radio("Drawing").check();
  await user.button("Upscale").click();
  await expect(user.button("Cancel")).toBeVisible();
  await expect(preview).toHaveCount(0);
  await expect(page.getByText("Making a preview")).toHaveCount(0);
});

test("a damaged file is named, and the next keeps its transparency or says why not", async ({
  user,
  page,
}) => {
  const good = await png(
    "disc.png",
    draw(32, 32, (x, y) => [220, 30, 30, Math.hypot(x - 16, y - 16) < 10 ? 255 : 0]),
  );
  await user.open();
  await user.choose(upload("broken.png", good.buffer.subarray(0, 90)));
  await user.upscale();
  await expect(page.getByRole("alert")).toContainText("broken.png");

  await user.choose(good);
  const result = await user.result();
  expect([pixelAt(result, 0, 0)[3], pixelAt(result, 32, 32)[3]]).toEqual([0, 255]);

  await user.button("Remove broken.png").click();
  await user.field("Format").selectOption("jpeg");
  await user.upscale();
  await expect(page.locator(".message", { hasText: "JPEG has no transparency" })).toContainText("white");
  expect((await user.save()).name).toBe("disc-upscaled.jpg");
});

test("pictures come by drop and paste, and go by the clipboard as PNG", async ({
  user,
  page,
  browserName,
}) => {
  await user.open({ kind: "pixels", format: "webp", quality: 100 });
  const bytes = [...(await toSharp(pattern(24, 16)).png().toBuffer())];
  const send = (type: string) =>
    page.evaluate(
      ({ type, bytes }) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([new Uint8Array(bytes)], `${type}.png`));
        const event = new Event(type, { bubbles: true, cancelable: true });
        document.body.dispatchEvent(
          Object.assign(event, { dataTransfer: transfer, clipboardData: transfer }),
        );
      },
      { type, bytes },
    );
  await send("dragover");
  await expect(page.getByText("Drop to add")).toBeVisible();
  await send("drop");
  await send("paste");
  await expect(page.getByText("Drop to add")).toHaveCount(0);
  await expect(page.locator(".queue .name")).toHaveText(["drop.png", "paste.png"]);

  const saved = await user.result();
  await user.button("Copy to the clipboard").click();
  await expect(page.getByRole("status")).toHaveText("Copied.");
  // Headless Firefox pastes no picture back.
  if (browserName === "firefox") return;
  await user.button("Clear all").click();
  await page.keyboard.press("ControlOrMeta+V");
  await user.radio("1×").check();
  expect(maxDifference(await user.result(), saved)).toBe(0);
});
