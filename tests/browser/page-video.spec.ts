// A video on the page: looking through it, trimming it, the job, and playing its result.
import { readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { scratchFolder } from "../support/scratch.ts";
import * as videos from "../support/videos.ts";
import { assertSameVideo, frameTimes, makeClip, moving, probe, tone } from "../support/videos.ts";
import { expect, png, test, type User, upload } from "./page-user.ts";

test.skip(!!videos.needsFfmpeg, `${videos.needsFfmpeg}`);

const fileOf = (path: string) => upload(basename(path), readFileSync(path));

async function saved(user: User): Promise<string> {
  const { name, bytes } = await user.save();
  const path = join(scratchFolder(), name);
  writeFileSync(path, bytes);
  return path;
}

/** Red, green and blue, for a second each. */
const threeColours = () =>
  makeClip(
    "colours.mp4",
    `-f lavfi -i nullsrc=s=160x90:r=10:d=3,format=gbrp,geq=r=200*lt(N\\,10):g=200*between(N\\,10\\,19):b=200*gte(N\\,20)
     ${tone(3)} -pix_fmt yuv420p`,
  );

/** Which channel is lit, left and right of the split. */
async function coloursInView(user: User): Promise<string> {
  const stage = user.page.locator(".stage");
  const nameOf = (colour: number[]) =>
    "rgb"[colour.findIndex((value, at) => value > 150 && colour[(at + 1) % 3]! < 60)];
  return `${nameOf(await user.colourAt(stage, 0.45, 0.5))}${nameOf(await user.colourAt(stage, 0.55, 0.5))}`;
}

test("a video is previewed at any frame, upscaled with tiny, and played beside its original", async ({
  user,
  page,
}, info) => {
  const source = threeColours();
  await user.open();
  await user.choose(fileOf(source));
  await expect(user.states()).toHaveText("0:03.0 · 160 × 90");
  await expect(user.field("Model")).toHaveValue("tiny");
  await expect(user.status()).toContainText("on this device");
  await user.field("Position").fill("15");
  await expect(page.getByAltText("Preview")).toBeVisible();
  await expect.poll(() => coloursInView(user)).toBe("gg");
  await page.screenshot({ path: info.outputPath("video-preview.png") });

  await user.upscale();
  const result = await saved(user);
  expect(basename(result)).toBe("colours-upscaled.mp4");
  assertSameVideo(source, result, { hasPatches: true });
  await user.field("Position").fill("20");
  await expect.poll(() => coloursInView(user)).toBe("bb");

  await user.field("Position").fill("0");
  await user.button("Play").click();
  const times = await (
    await page.waitForFunction(() => {
      const times = [...document.querySelectorAll("video")].map(({ currentTime }) => currentTime);
      return times[1]! > 1.2 && times;
    })
  ).jsonValue();
  expect(Math.abs(times[0] - times[1])).toBeLessThan(0.1);
  await expect(user.button("Play")).toBeVisible();
  await expect.poll(() => coloursInView(user)).toBe("bb");
});

test("a trim outlasts a reload, and changing one's mind makes another result", async ({
  user,
  page,
}, info) => {
  await user.open();
  await user.choose(fileOf(threeColours()));
  await user.field("Position").fill("10");
  await user.button("Start here").click();
  await user.field("Position").fill("24");
  await user.button("End here").click();
  await expect.poll(() => user.storedCount()).toBe(2);
  await expect.poll(() => user.asksBeforeLeaving()).toBe(false);
  await page.reload();
  await expect(user.states()).toHaveText("0:01.5 · 160 × 90");
  await user.upscale();
  expect(frameTimes(await saved(user))).toHaveLength(15);
  await user.field("Position").fill("20");
  await expect.poll(() => coloursInView(user)).toBe("bb");
  await page.screenshot({ path: info.outputPath("video-trimmed.png") });
  await page.setViewportSize({ width: 390, height: 800 });
  await page.screenshot({ path: info.outputPath("video-phone.png") });

  await user.button("Whole video").click();
  await expect(user.states()).toContainText("Earlier result");
  await user.field("Codec").selectOption("vp9");
  await user.upscale();
  const whole = await saved(user);
  expect([frameTimes(whole).length, probe(whole).video.codec_name]).toEqual([30, "vp9"]);
});

test("the page names what it cannot carry, and starts only once the user agrees", async ({
  user,
  page,
}, info) => {
  const source = videos.filmClip();
  await user.open();
  await user.choose(fileOf(source));
  await expect(page.locator(".messages")).toContainText(
    "would lose the subtitles, the chapters, and the fonts",
  );
  await user.upscale();
  await expect(user.states()).toContainText("Waiting for your answer");
  await page.screenshot({ path: info.outputPath("video-consent.png") });
  await user.button("Go on without").click();
  await user.upscale();
  videos.assertSameSound(source, await saved(user));
});

test("after a reload, a job goes on from its last finished part", async ({ user, page }) => {
  const source = makeClip("long.mp4", `${moving(30, "128x96")} ${tone(30)}`);
  await user.open();
  await user.choose(fileOf(source));
  await user.button("Upscale").click();
  await expect(page.locator(".actions")).toContainText(/left.*frames\/s/);
  await expect.poll(() => user.storedCount(), { intervals: [50] }).toBeGreaterThan(1);
  await page.reload();
  await expect(user.states()).toContainText(/(32|64)% done/);
  await user.button("Upscale").click();
  const first = await page.waitForFunction(
    () => /Enlarging (\d+)/.exec(document.querySelector(".status")?.textContent ?? "")?.[1],
  );
  expect(Number(await first.jsonValue())).toBeGreaterThanOrEqual(32);
  await expect(user.states()).toContainText("Done");
  assertSameVideo(source, await saved(user));
  // The video, its result, and the mark that this was saved.
  await expect.poll(() => user.storedCount()).toBe(3);
});

test("pictures keep their own model beside a video, and a bad video holds nothing up", async ({ user }) => {
  await user.open();
  const [cut, good] = [videos.cutClip("cut.mp4"), makeClip("good.webm", `${moving(0.2)} -deadline realtime`)];
  await user.choose(fileOf(cut), fileOf(good), await png("a.png"), fileOf(videos.interlacedClip()));
  await user.upscale();
  await expect(user.states()).toHaveText([/damaged/, /^Done/, /^Done/, /cannot be read/]);
  await expect(user.button("Save all 2 as ZIP")).toBeVisible();
  for (const [row, model] of [
    [1, "tiny"],
    [2, "lite"],
  ] as const) {
    await user.names().nth(row).click();
    await expect(user.field("Model")).toHaveValue(model);
  }
  await user.names().first().click();
  await expect(user.page.getByRole("alert")).toContainText(/cut\.mp4.*at 0:0[4-6]/);
});
