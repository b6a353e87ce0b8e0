import { pattern } from "../support/pictures.ts";
import { expect, png, test, User } from "./page-user.ts";

/** Tabs share one list, so each needs another name, or it would find the result made. */
async function savedBytes(user: User, name = "a") {
  await user.open({ tile: 64 });
  await user.choose(await png(`${name}.png`, pattern(100, 70)));
  await user.upscale();
  const saved = await user.save();
  expect(saved.name).toBe(`${name}-upscaled.png`);
  return saved.bytes;
}

test("any number of cores gives a bounded pool and the same file", async ({ user, context }) => {
  const expected = await savedBytes(user);
  for (const [cores, threads] of [
    [undefined, 2],
    [1, 1],
    [3, 3],
    [128, 16],
  ]) {
    const other = new User(await context.newPage());
    await other.page.addInitScript((value) => {
      Object.defineProperty(navigator, "hardwareConcurrency", { value });
    }, cores);
    expect((await savedBytes(other, `on-${cores}`)).equals(expected), `${cores} cores`).toBe(true);
    await expect(other.fact("Threads")).toHaveText(String(threads));
    await other.page.close();
  }
});

test("a canvas that returns noise, in a hidden tab, gives the same file", async ({ user, context }) => {
  const expected = await savedBytes(user);
  const other = new User(await context.newPage());
  await other.page.addInitScript(() => {
    const noise = (length: number) => Uint8ClampedArray.from({ length }, (_, index) => (index * 97) % 251);
    CanvasRenderingContext2D.prototype.getImageData = (_x, _y, width, height) =>
      new ImageData(noise(4 * width * height), width);
    HTMLCanvasElement.prototype.toBlob = (done) => done(new Blob([noise(999)]));
  });
  await other.open({ tile: 64 });
  await other.choose(await png("b.png", pattern(100, 70)));
  await expect(other.button("Upscale")).toBeEnabled();

  // The driver needs frames and timers too, so they stop only from the click to the link.
  await other.button("Upscale").evaluate(async (button: HTMLElement) => {
    const real = { requestAnimationFrame, setTimeout };
    Object.defineProperty(document, "visibilityState", { value: "hidden" });
    Object.assign(window, { requestAnimationFrame: () => 0, setTimeout: () => 0 });
    button.click();
    await new Promise((resolve) => {
      const check = () => document.querySelector("a[download^=b-]") && resolve(undefined);
      new MutationObserver(check).observe(document.body, {
        attributes: true,
        childList: true,
        subtree: true,
      });
    });
    Object.assign(window, real);
  });
  expect((await other.save()).bytes.equals(expected)).toBe(true);
});
