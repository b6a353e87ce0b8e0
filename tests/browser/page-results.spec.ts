// Finished work is never lost, done twice, or offered as something else.
import { entriesOf } from "../support/archives.ts";
import { decode, pattern } from "../support/pictures.ts";
import { seeded } from "../support/seeded.ts";
import { expect, largePng, png, SLOW, test, type User, upload } from "./page-user.ts";

const small = (name: string) => png(name, pattern(6, 4));
const widthOf = async (user: User) => (await decode((await user.save()).bytes)).width;
const keptCount = (user: User) =>
  user.page.evaluate(
    () =>
      new Promise<number>((resolve) => {
        indexedDB.open("kakudai-results-v1").onsuccess = ({ target }) => {
          const counting = (target as IDBOpenDBRequest).result
            .transaction("records")
            .objectStore("records")
            .count();
          counting.onsuccess = () => resolve(counting.result);
        };
      }),
  );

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
  expect(await widthOf(user)).toBe(48);
  await page.screenshot({ path: info.outputPath("earlier.png") });

  await user.radio("Pixel art").check();
  await user.upscale();
  await expect(user.status()).toContainText("Done · 72 × 48");
  await user.field("Left side").selectOption({ label: "lite · 2× · PNG" });
  await expect(page.getByAltText("The result")).toHaveCount(2);
  await page.screenshot({ path: info.outputPath("compared.png") });
  await user.field("Right side").selectOption({ label: "lite · 2× · PNG" });
  await expect(user.fact("Model")).toHaveText("lite");
  expect(await widthOf(user)).toBe(48);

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
  await expect(page.getByText("Results stay in this browser")).toBeVisible();
  const { bytes } = await user.save(user.link("Save 2.png"));
  await expect.poll(() => keptCount(user)).toBe(7);
  await page.reload();
  await expect(user.states()).toHaveText([/^Done ·/, /^Done, saved/, /^Done ·/]);
  await expect(page.getByAltText("The result")).toBeVisible();

  await user.doubleClick(user.button("Remove 1.png"));
  await expect(page.locator(".queue .name")).toHaveText(["2.png", "3.png"]);
  await user.button("Clear all").click();
  await expect.poll(() => keptCount(user)).toBe(0);
  await page.screenshot({ path: info.outputPath("cleared.png") });
  for (const count of [2, 3]) {
    await user.button("Undo").click();
    await expect(user.states()).toHaveCount(count);
  }
  await expect.poll(() => keptCount(user)).toBe(7);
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
  await expect(page.getByText("Results stay in this browser")).toHaveCount(0);
  expect(await user.asksBeforeLeaving()).toBe(true);
  expect(await widthOf(user)).toBe(12);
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

test("a batch goes straight into a folder, and over no file that is there", async ({ user, page }) => {
  await page.addInitScript(() =>
    Object.assign(window, { showDirectoryPicker: () => navigator.storage.getDirectory() }),
  );
  await user.open({ names: "kept" });
  await page.evaluate(
    async () =>
      void (await (await navigator.storage.getDirectory()).getFileHandle("1.png", { create: true })),
  );
  await user.choose(await small("1.png"), await small("2.png"));
  await user.button("Save into a folder").click();
  await expect(user.button("Stop saving into")).toBeVisible();
  await user.upscale();
  await expect(user.states()).toHaveText([/saved/, /saved/]);
  const files = await page.evaluate(async () => {
    const found = [];
    for await (const [name, file] of await navigator.storage.getDirectory())
      found.push(`${name} ${(await (file as FileSystemFileHandle).getFile()).size > 0}`);
    return found.sort();
  });
  expect(files).toEqual(["1-2.png true", "1.png false", "2.png true"]);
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

/** What the user has done, and so what the page must say. A picture's results are the scales that it has, oldest first. */
class Walk {
  pictures: { name: string; isBad: boolean; scales: number[] }[] = [];
  removed: Walk["pictures"][] = [];
  scale = 2;
  jobs = 0;
  added = 0;
}

for (const seed of [1, 2]) {
  test(`a random walk over the user's actions keeps every rule (seed ${seed})`, async ({ user, page }) => {
    const random = seeded(seed);
    const walk = new Walk();
    const any = () => walk.pictures[random(walk.pictures.length)];
    const remove = (gone: Walk["pictures"]) => {
      walk.pictures = walk.pictures.filter((picture) => !gone.includes(picture));
      if (gone.some(({ scales }) => scales.length > 0)) walk.removed.push(gone);
    };
    const add = async (isBad: boolean) => {
      const name = `${100 + walk.added++}.png`;
      await user.choose(isBad ? upload(name, "not a picture") : await small(name));
      walk.pictures.push({ name, isBad, scales: [] });
    };
    const upscale = async () => {
      if (walk.pictures.length === 0) return;
      await user.upscale();
      for (const { isBad, scales } of walk.pictures)
        if (!isBad && !scales.includes(walk.scale)) walk.jobs += Math.sign(scales.push(walk.scale));
    };
    const actions = [
      () => add(false),
      () => add(random(2) === 0),
      upscale,
      upscale,
      async () => {
        walk.scale = 2 + random(3);
        await user.radio(`${walk.scale}×`).check();
      },
      async () => {
        // A long job that is given up leaves all as it was.
        await upscale();
        await user.choose(await png("long.png", pattern(1800, 1400)));
        await user.button("Upscale").click();
        await user.button("Cancel").click();
        await user.button("Remove long.png").click();
      },
      async (picture = any()) => {
        if (!picture) return;
        await user.button(`Remove ${picture.name}`).click();
        remove([picture]);
      },
      async () => {
        if (walk.pictures.length < 3) return;
        await user.button("Clear all").click();
        remove(walk.pictures);
      },
      async () => {
        if (walk.removed.length === 0) return;
        await user.button("Undo").click();
        walk.pictures = [...walk.pictures, ...walk.removed.pop()!].sort((a, b) =>
          a.name.localeCompare(b.name),
        );
      },
      async () => {
        walk.pictures = walk.pictures.filter(({ scales }) => scales.length > 0);
        const records = walk.pictures.reduce((sum, { scales }) => sum + 1 + scales.length, 0);
        await expect.poll(() => keptCount(user)).toBeGreaterThanOrEqual(records);
        await page.reload();
        Object.assign(walk, { removed: [], jobs: 0 });
      },
    ];

    async function checkRules() {
      const offeredScale = ({ scales }: Walk["pictures"][number]) =>
        scales.includes(walk.scale) ? walk.scale : scales.at(-1);
      const states = walk.pictures.map((picture) => {
        const scale = offeredScale(picture);
        if (picture.isBad || !scale) return picture.isBad ? /cannot be read/ : "6 × 4";
        return scale === walk.scale
          ? RegExp(`^Done.* ${6 * scale} × `)
          : RegExp(`^Earlier result · lite · ${scale}×`);
      });
      await expect(page.locator(".queue .name")).toHaveText(walk.pictures.map(({ name }) => name));
      await expect(user.states()).toHaveText(states);
      expect(await user.marks("result"), "nothing is done twice").toBe(walk.jobs);

      const picture = any();
      if (!picture) return;
      await page.locator(".queue .item", { hasText: picture.name }).click();
      const scale = offeredScale(picture);
      await expect(page.getByRole("alert")).toHaveCount(picture.isBad ? 1 : 0);
      await expect(user.link()).toHaveCount(scale ? 1 : 0);
      if (!scale) return;
      await expect(user.status()).toContainText(
        scale === walk.scale ? /Done|All is done/ : `Earlier result · lite · ${scale}×`,
      );
      expect(await widthOf(user)).toBe(6 * scale);
      const together = walk.pictures.filter(({ scales }) => scales.includes(scale));
      await expect(user.button("as ZIP")).toHaveCount(together.length > 1 ? 1 : 0);
      if (together.length === 1 || random(3) > 0) return;
      const entries = entriesOf((await user.save(user.button("as ZIP"))).bytes);
      const widths = await Promise.all(entries.map(async ([, content]) => (await decode(content)).width));
      expect(widths).toEqual(together.map(() => 6 * scale));
    }

    await user.open();
    await add(false);
    for (let step = 0; step < 28; step++) {
      await actions[random(actions.length)]!();
      await checkRules();
    }
  });
}
