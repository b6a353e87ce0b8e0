import sharp from "sharp";
import { draw, pattern, toSharp } from "../support/pictures.ts";
import { expect, png, test, type User, upload } from "./page-user.ts";

const original = (user: User) => user.page.getByAltText("The original");
const result = (user: User) => user.page.getByAltText("The result");
const box = async (user: User) => (await original(user).boundingBox())!;

async function expectColour(user: User, across: number, down: number, colour: number[]) {
  const error = async () =>
    Math.max(
      ...(await user.colourAt(original(user), across, down)).map((got, at) => Math.abs(got - colour[at]!)),
    );
  await expect.poll(error).toBeLessThanOrEqual(4);
}

test("the view zooms and pans by button, wheel, drag and key", async ({ user, page }) => {
  await user.open({ kind: "pixels" });
  await user.choose(await png("a.png", pattern(600, 500)));
  const fitted = await box(user);
  await user.button("1:1").click();
  const actual = await box(user);
  expect(actual.width).toBeCloseTo(1200, 0);

  await page.mouse.move(200, 300);
  await page.mouse.down();
  await page.mouse.move(250, 320);
  await page.mouse.up();
  expect(await box(user)).toMatchObject({ x: actual.x + 50, y: actual.y + 20 });

  const underPointer = async () => box(user).then(({ x, width }) => (250 - x) / width);
  const before = await underPointer();
  await page.mouse.wheel(0, -200);
  await expect.poll(async () => (await box(user)).width).toBeGreaterThan(1300);
  expect(await underPointer()).toBeCloseTo(before, 2);

  await page.getByRole("application").press("0");
  expect(await box(user)).toEqual(fitted);
  await page.keyboard.press("ArrowRight");
  expect((await box(user)).x).toBe(fitted.x - 60);
  await page.keyboard.press("+");
  expect((await box(user)).width).toBeCloseTo(fitted.width * Math.SQRT2, 0);
});

test("a pinch zooms", async ({ user, page, browserName }) => {
  test.skip(browserName === "firefox", "unsupported: Firefox's driver has no second finger");
  await user.open({ kind: "pixels" });
  await user.choose(await png("a.png", pattern(200, 200)));
  const { width } = await box(user);
  const session = await page.context().newCDPSession(page);
  const fingers = (gap: number) => [-gap, gap].map((offset, id) => ({ id, x: 250 + offset, y: 300 }));
  await session.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: fingers(40) });
  await session.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: fingers(80) });
  await expect.poll(async () => (await box(user)).width).toBeCloseTo(2 * width, 0);
});

test("the split shows before on its left and after on its right", async ({ user, page }) => {
  await user.open({ kind: "pixels", alpha: "drop" });
  await user.choose(
    await png(
      "a.png",
      draw(200, 100, () => [200, 0, 0, 1]),
    ),
  );
  await user.upscale();
  await expectColour(user, 0.75, 0.2, [200, 0, 0]);
  const { width } = await box(user);
  const squares = await Promise.all([5, 15].map((x) => user.colourAt(original(user), x / width, 0.01)));
  expect(squares[0], "a checkerboard").not.toEqual(squares[1]);

  const split = page.getByRole("slider", { name: "Split" });
  await split.hover();
  await page.mouse.down();
  await page.mouse.move(40, 300);
  await page.mouse.up();
  await expectColour(user, 0.25, 0.2, [200, 0, 0]);
  await split.press("End");
  await expect(split).toHaveAttribute("aria-valuenow", "100");
  expect((await user.colourAt(original(user), 0.75, 0.2))[1]).toBeGreaterThan(200);
});

test("both sides are upright and in the colours of the picture's profile", async ({ user }) => {
  const [red, green] = [
    [220, 60, 40],
    [40, 170, 90],
  ];
  // Orientation 6 turns the left half to the top.
  const stored = toSharp(draw(96, 128, (x) => (x < 48 ? red! : green!)))
    .withMetadata({ orientation: 6 })
    .withIccProfile("p3");
  await user.open({ kind: "pixels" });
  for (const file of [
    stored.clone().jpeg({ quality: 100 }),
    stored.clone().png(),
    stored.clone().tiff({ compression: "lzw" }),
  ]) {
    await user.choose(upload("turned", await file.toBuffer()));
    await user.upscale();
    await expect(result(user)).toBeVisible();
    for (const across of [0.2, 0.8]) await expectColour(user, across, 0.2, red!);
    await expectColour(user, 0.8, 0.7, green!);
  }
});

test("a result beyond the canvas limit is shown reduced and saved whole", async ({ user, page }) => {
  await user.open({ kind: "pixels", scale: 4 });
  await user.choose(
    await png(
      "strip.png",
      draw(8, 17000, () => [30, 90, 200]),
    ),
  );
  await user.upscale();
  await expect(page.getByText("too large to show in full detail")).toBeVisible();
  await user.button("1:1").click();
  await expect(result(user)).toBeInViewport();
  await expect(page.locator("canvas")).toHaveCount(0);
  await expectColour(user, 0.9, 0.5, [30, 90, 200]);
  expect(await sharp((await user.save()).bytes).metadata()).toMatchObject({ width: 32, height: 68000 });
});

test("the wheel zooms over the split, and the Preview tag keeps the focus", async ({ user, page }) => {
  await user.open();
  // Wide enough that the largest preview, which a fast machine affords, leaves parts to pan to.
  await user.choose(await png("a.png", pattern(2400, 700)));
  await expect(page.getByAltText("Preview")).toBeVisible();
  const { width } = await box(user);
  await page.getByRole("slider", { name: "Split" }).hover();
  await page.mouse.wheel(0, -200);
  await expect.poll(async () => (await box(user)).width).toBeGreaterThan(1.2 * width);

  const tag = page.locator("button.tag");
  await tag.press("Enter");
  const previews = await user.marks("preview");
  for (let steps = 0; steps < 12; steps++)
    await page.getByRole("application").dispatchEvent("keydown", { key: "ArrowLeft" });
  await expect.poll(() => user.marks("preview")).toBeGreaterThan(previews);
  await expect(tag).toBeFocused();
});
