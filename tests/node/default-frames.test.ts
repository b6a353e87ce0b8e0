// With no `frames` given, no frame and no page is lost.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import sharp from "sharp";
import { apng, withSprite } from "../support/animations.ts";
import { runCommand } from "../support/command.ts";
import { filesUnder, folderWith } from "../support/folders.ts";
import { assertWithin } from "../support/model-jobs.ts";
import { ffprobe } from "../support/outside-programs.ts";
import { pictureJobs } from "../support/picture-jobs.ts";
import { crop, encodePng, pattern, toSharp } from "../support/pictures.ts";
import { readWithPillow } from "../support/pillow.ts";
import { sharedUpscaler } from "../support/upscaler.ts";

const run = pictureJobs(await sharedUpscaler());
const frames = [0, 1, 2].map((step) => withSprite(pattern(20, 16), 4 * step, 2 * step, 6));
const pngs = await Promise.all(frames.map(encodePng));
const joined = () => sharp(pngs, { join: { animated: true } });
const gif = await joined().gif().toBuffer();
const scan = await joined().tiff({ compression: "lzw" }).toBuffer();
const page = await toSharp(frames[0]!).tiff().toBuffer();

async function describe(file: string | Uint8Array): Promise<string> {
  const { format, pages = 1 } = await sharp(file).metadata();
  return `${format} ${pages}`;
}

test("an animation stays one, in the library and the command", ffprobe, async () => {
  const cwd = folderWith({ "a.gif": gif, "library.png": (await run(gif, { model: "nearest" })).file });
  for (const output of ["b.gif", "out/"]) {
    const { status, stderr } = await runCommand(`-i a.gif -o ${output} -m nearest`, { cwd });
    assert.deepEqual([status, stderr], [0, ""]);
  }
  const flags = "-v error -count_frames -show_entries stream=width,nb_read_frames -of csv=p=0".split(" ");
  for (const name of ["library.png", "b.gif", "out/a.png"])
    assert.equal(`${ffprobe.run([...flags, join(cwd, name)])}`.trim(), "40,3", name);
});

test("pages give a TIFF, and a format that cannot hold them says which can", async () => {
  assert.equal(await describe((await run(scan)).file), "tiff 3");
  for (const [file, format, message] of [
    [scan, "png", /3 pages, and PNG holds only the first. Save it as TIFF/],
    [gif, "jpeg", /3 frames, and JPEG holds only the first. Save it as GIF, PNG or WebP/],
  ] as const) {
    const { notices } = await run(file, { model: "nearest", format });
    assert.match(notices.find(({ code }) => code === "first-frame")!.message, message);
  }
});

test("a region is that part of every frame and page", async () => {
  const region = { x: 3, y: 2, width: 9, height: 7 };
  for (const file of [apng(frames), scan]) {
    const read = async (options: object) =>
      readWithPillow((await run(file, { model: "lite", ...options })).file)!.frames;
    const [whole, parts] = [await read({}), await read({ region })];
    assert.equal(parts.length, 3);
    for (const [index, part] of parts.entries()) assertWithin(1, part, crop(whole[index]!, 6, 4, 18, 14));
  }
});

test("in a folder each result has its true ending, and a second run finds it", async () => {
  const cwd = folderWith({
    "in/a.png": pngs[0]!,
    "in/a.tif": scan,
    "in/b.tif": page,
    "in/c.jpg": scan,
    "in/c.tiff": scan,
  });
  const described = (folder: string) =>
    Promise.all(
      filesUnder(cwd, folder).map(async (name) => `${name} ${await describe(join(cwd, folder, name))}`),
    );
  const line = "-i in -o out -m nearest --skip-existing";
  assert.equal((await runCommand(line, { cwd })).stderr, "5 upscaled\n");
  assert.deepEqual(await described("out"), [
    "a.png png 1",
    "a.tif tiff 3",
    "b.png png 1",
    "c-jpg.tiff tiff 3",
    "c.tiff tiff 3",
  ]);
  assert.equal((await runCommand(line, { cwd })).stderr, "5 skipped\n");

  await runCommand("-i in -o first -m nearest --frames first", { cwd });
  assert.deepEqual(filesUnder(cwd, "first"), ["a-tif.png", "a.png", "b.png", "c-tiff.png", "c.png"]);
  const { stderr } = await runCommand("-i in -o named -m nearest -f png", { cwd });
  assert.match(stderr, /a\.tif: .*as TIFF.*\n.*c\.jpg: .*as TIFF.*\n.*c\.tiff: .*as TIFF/);
});

test("standard output takes a format that holds the pages", async () => {
  const piped = async (stdin: Buffer) =>
    describe((await runCommand("-i - -o - -m nearest", { stdin })).stdout);
  assert.deepEqual([await piped(scan), await piped(page)], ["tiff 3", "png 1"]);
  const cwd = folderWith({ "a.tif": scan });
  await runCommand("-i a.tif -o b.tif -m nearest --frames first", { cwd });
  assert.equal(await describe(readFileSync(join(cwd, "b.tif"))), "tiff 1");
});
