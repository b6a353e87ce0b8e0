// "Save into a folder". The browser's private file system stands for the folder that a user would pick.
import { pattern, toSharp } from "../support/pictures.ts";
import { expect, smallPng, test, type User, upload } from "./page-user.ts";

test.beforeEach(({ page }) =>
  page.addInitScript(() =>
    Object.assign(window, { showDirectoryPicker: () => navigator.storage.getDirectory() }),
  ),
);

/** Each with its width, or 0 where it is empty. */
const filesInFolder = (user: User) =>
  user.page.evaluate(async () => {
    const found: Record<string, number> = {};
    for await (const [name, handle] of await navigator.storage.getDirectory()) {
      const file = await (handle as FileSystemFileHandle).getFile();
      found[name] = file.size && (await createImageBitmap(file)).width;
    }
    return found;
  });

test("a batch goes over no file that is there, and each file keeps its own name", async ({ user, page }) => {
  await user.open({ names: "kept" });
  await page.evaluate(
    async () =>
      void (await (await navigator.storage.getDirectory()).getFileHandle("1.png", { create: true })),
  );
  const jpeg = (name: string, width: number) =>
    toSharp(pattern(width, 4))
      .jpeg()
      .toBuffer()
      .then((file) => upload(name, file));
  await user.choose(
    await smallPng("1.png"),
    await jpeg("1-2.jpg", 7),
    await jpeg("a.jpg", 8),
    await smallPng("a.png"),
  );
  await user.button("Save into a folder").click();
  await user.upscale();
  await expect(user.states()).toHaveText(Array(4).fill(/saved/));
  expect(await filesInFolder(user)).toEqual({
    "1.png": 0,
    "1-3.png": 12,
    "1-2.png": 14,
    "a-2.png": 16,
    "a.png": 12,
  });
  await expect(user.link("Save a.png")).toHaveAttribute("download", "a.png");
});

test("only results of the present settings are written, once, and clearing the list ends it", async ({
  user,
}) => {
  await user.open();
  await user.choose(await smallPng("1.png"), await smallPng("2.png"));
  await user.upscale();
  await user.radio("3×").check();
  await user.button("Save into a folder").click();
  await user.upscale();
  const written = { "1-upscaled.png": 18, "2-upscaled.png": 18 };
  expect(await filesInFolder(user)).toEqual(written);

  await user.button("Stop saving into").click();
  await user.button("Save into a folder").click();
  await user.button("Remove 1.png").click();
  await expect(user.button("Stop saving into")).toBeVisible();
  await user.choose(await smallPng("3.png"));
  await user.upscale();
  await user.button("Clear all").click();
  await user.choose(await smallPng("4.png"));
  await user.upscale();
  await expect(user.states()).toHaveText([/^Done ·/]);
  expect(await filesInFolder(user)).toEqual({ ...written, "3-upscaled.png": 18 });
});
