import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { filesUnder, folderWith } from "../support/folders.ts";
import { decode, encodePng, maxDifference, pattern, toSharp } from "../support/pictures.ts";
import { scratchFolder } from "../support/scratch.ts";
import { expect, largePng, png, SLOW, smallPng as small, test, type User, upload } from "./page-user.ts";

/** Saves the ZIP, and unpacks it with a reader that shares no code with the page. */
async function unzipped(user: User) {
  const folder = scratchFolder();
  const { name, bytes } = await user.save(user.button("as ZIP"));
  execFileSync("python3", ["-m", "zipfile", "-e", join(folderWith({ [name]: bytes }), name), folder]);
  return { folder, files: filesUnder(folder) };
}

async function mixedFolder(): Promise<string> {
  const good = await encodePng(pattern(24, 16));
  const parent = folderWith({
    "book/cut.png": good.subarray(0, good.length - 40),
    "book/good.png": good,
    "book/notes.txt": "not a picture",
    "book/part/good.png": await encodePng(pattern(10, 12)),
    "book/.DS_Store": "hidden",
  });
  return join(parent, "book");
}

/** Firefox's driver cannot choose a folder. */
function imitateFolderPicker(user: User, folder: string) {
  const files = filesUnder(folder).map((path) => ({
    path: `book/${path}`,
    bytes: [...readFileSync(join(folder, path))],
  }));
  return user.field("Folder").evaluate((input, given) => {
    const value = given.map(({ path, bytes }) =>
      Object.defineProperty(new File([new Uint8Array(bytes)], path.split("/").pop()!), "webkitRelativePath", {
        value: path,
      }),
    );
    Object.defineProperty(input, "files", { value }).dispatchEvent(new Event("change"));
  }, files);
}

async function expectMixedFolderDone(user: User) {
  await expect(user.page.locator(".queue .name")).toHaveText(
    ["cut.png", "good.png", "notes.txt", "part/good.png"].map((path) => `book/${path}`),
  );
  await expect(user.page.locator(".messages")).toContainText("1 hidden file was left out");
  await user.upscale();
  await expect(user.states()).toHaveText([/damaged/, /Done/, /cannot be read/, /Done/]);
  await expect(user.page.locator(".messages")).toContainText("book/cut.png and 1 more failed");

  const { folder, files } = await unzipped(user);
  expect(files).toEqual(["book/good-upscaled.png", "book/part/good-upscaled.png"]);
  expect(await decode(join(folder, files[1]!))).toMatchObject({ width: 20, height: 24 });
}

test("a chosen folder goes on past failures, names them, and keeps its tree", async ({
  user,
  browserName,
}) => {
  await user.open();
  if (browserName === "chromium") await user.field("Folder").setInputFiles(await mixedFolder());
  else await imitateFolderPicker(user, await mixedFolder());
  await expectMixedFolderDone(user);
});

test("a dropped folder does the same", async ({ user, page, browserName }) => {
  test.skip(browserName === "firefox", "unsupported: Firefox's driver cannot drop a folder");
  await user.open();
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files: [await mixedFolder()], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"] as const) {
    await session.send("Input.dispatchDragEvent", { type, x: 300, y: 300, data });
  }
  await expectMixedFolderDone(user);
});

test("cancelling the second of five keeps the first, and the rest can follow", async ({ user }) => {
  await user.open(SLOW);
  await user.choose(
    ...(await Promise.all([small("1.png"), largePng("2.png"), ...["3.png", "4.png", "5.png"].map(small)])),
  );
  await user.button("Upscale").click();
  await expect(user.states()).toHaveText([/Done/, "Working", "Waiting", "Waiting", "Waiting"]);

  await user.button("Cancel").click();
  await expect(user.states()).toHaveText([/Done/, "900 × 700", "6 × 4", "6 × 4", "6 × 4"]);
  const first = await decode((await user.save(user.link("Save 1.png"))).bytes);

  await user.button("Remove 2.png").click();
  expect(maxDifference(await user.result(), first)).toBe(0);
  expect(await user.marks("result")).toBe(4);
});

test("names get one extension, never collide, and stay text", async ({ user, page }) => {
  const hostile = "<img src=x onerror=alert(1)>";
  await user.open();
  await user.choose(
    await png("a.png"),
    upload("a.jpg", await toSharp(pattern(24, 16)).jpeg().toBuffer()),
    ...(await Promise.all(["A.PNG", "a.b.PNG", "桜の絵.png", `${hostile}.png`].map((name) => png(name)))),
    upload(`${hostile}.txt`, "not a picture"),
  );
  await user.upscale();
  await expect(page.locator(".messages")).toContainText(`${hostile}.txt failed`);
  await page.locator(".queue .item").last().click();
  await expect(page.getByRole("alert")).toContainText(`${hostile}.txt`);
  await expect(user.link(`Save ${hostile}.png`)).toHaveAttribute("download", `${hostile}-upscaled.png`);
  await expect(page.locator("img[onerror], img[src=x]")).toHaveCount(0);

  expect((await unzipped(user)).files).toEqual([
    `${hostile}-upscaled.png`,
    "A-upscaled-3.png",
    "a-upscaled-2.png",
    "a-upscaled.png",
    "a.b-upscaled.png",
    "桜の絵-upscaled.png",
  ]);
});
