// Whatever a user does, in whatever order, the page says what is true and loses nothing.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { entriesOf } from "../support/archives.ts";
import { sendHalf, startFaultyHost } from "../support/faulty-host.ts";
import { folderWith } from "../support/folders.ts";
import { decode, pattern, toSharp } from "../support/pictures.ts";
import { seeded } from "../support/seeded.ts";
import { expect, png, smallPng as small, test, type Upload, type User, upload } from "./page-user.ts";

/** What the user has done, and so what the page must say. A picture's results are the scales that it has, oldest first. */
class Walk {
  pictures: { name: string; isBad: boolean; scales: number[] }[] = [];
  removed: Walk["pictures"][] = [];
  scale = 2;
  jobs = 0;
  added = 0;
}

for (const seed of [1, 2]) {
  test(`a random walk over the user's actions keeps every rule (seed ${seed})`, async ({
    user,
    page,
    baseURL,
  }) => {
    const host = await startFaultyHost(baseURL!);
    host.fail("gif-decoder.wasm", sendHalf);
    const random = seeded(seed);
    const walk = new Walk();
    const any = () => walk.pictures[random(walk.pictures.length)];
    const hasSettled = () =>
      expect
        .poll(() => user.storedCount())
        .toBeGreaterThanOrEqual(walk.pictures.reduce((sum, { scales }) => sum + 1 + scales.length, 0));
    let otherTab: User | undefined;
    const remove = (gone: Walk["pictures"]) => {
      walk.pictures = walk.pictures.filter((picture) => !gone.includes(picture));
      walk.removed.push(gone);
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
    /** A job that is long, or whose decoder never comes, leaves all as it was. */
    const giveUp = async (file: Upload) => {
      await upscale();
      await user.choose(file);
      await user.button("Upscale").click();
      await user.button("Cancel").click();
      await expect(user.button("Upscale")).toBeVisible();
      await user.button(`Remove ${file.name}`).click();
      await page.locator(".message", { hasText: "Removed" }).getByLabel("Dismiss").click();
      walk.removed = [];
    };
    const actions = [
      () => add(false),
      () => add(random(2) === 0),
      async () => {
        // The file leaves the disk once the page has it.
        const { name, buffer } = await small(`${100 + walk.added++}.png`);
        const folder = folderWith({ [name]: buffer });
        await user.field("Pictures").setInputFiles(join(folder, name));
        walk.pictures.push({ name, isBad: false, scales: [] });
        await hasSettled();
        rmSync(folder, { recursive: true });
      },
      async (picture = any()) => {
        if (!picture || picture.isBad) return;
        await user.choose(await small(picture.name));
        await expect(page.getByText("in the list already")).toBeVisible();
      },
      async (picture = any()) => {
        if (!picture) return;
        otherTab ??= await user.openTab();
        await expect(otherTab.names()).toHaveText(walk.pictures.map(({ name }) => name));
        await otherTab.page.bringToFront();
        await otherTab.button(`Remove ${picture.name}`).click();
        await page.bringToFront();
        remove([picture]);
      },
      upscale,
      upscale,
      async () => {
        walk.scale = 2 + random(3);
        await user.radio(`${walk.scale}×`).check();
      },
      async () => giveUp(await png("long.png", pattern(1800, 1400))),
      async () => giveUp(upload("stalled.gif", await toSharp(pattern(6, 4)).gif().toBuffer())),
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
        await hasSettled();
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
      await expect(user.names()).toHaveText(walk.pictures.map(({ name }) => name));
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
      expect(await user.savedWidth()).toBe(6 * scale);
      const together = walk.pictures.filter(({ scales }) => scales.includes(scale));
      await expect(user.button("as ZIP")).toHaveCount(together.length > 1 ? 1 : 0);
      if (together.length === 1 || random(3) > 0) return;
      const entries = entriesOf((await user.save(user.button("as ZIP"))).bytes);
      const widths = await Promise.all(entries.map(async ([, content]) => (await decode(content)).width));
      expect(widths).toEqual(together.map(() => 6 * scale));
    }

    await user.open({}, host.url);
    await add(false);
    // Every action comes twice.
    const order = [...actions.keys(), ...actions.keys()]
      .map((action) => [random(1000), action] as const)
      .sort(([a], [b]) => a - b)
      .map(([, action]) => action);
    for (const action of order) {
      await actions[action]!();
      await checkRules();
    }
    await host.stop();
  });
}
