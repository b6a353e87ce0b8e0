// The table of file types against what the core reads and writes, and the reasons for refusing a file.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  type FormatName,
  formatOfContent,
  formatOfName,
  formats,
  outputFormats,
  resultFormat,
} from "kakudai";
import sharp from "sharp";
import { METHODS, pythonZip, upscaleZip } from "../support/archives.ts";
import { runCommand } from "../support/command.ts";
import { filesUnder, folderWith } from "../support/folders.ts";
import { concat, littleEndian, rawBmp } from "../support/picture-files.ts";
import { pictureJobs, unchanged } from "../support/picture-jobs.ts";
import { encodePng, pattern, toSharp } from "../support/pictures.ts";
import { readIndexed } from "../support/pillow-palette.ts";
import { saveWithPillow } from "../support/pillow-save.ts";
import { sharedUpscaler } from "../support/upscaler.ts";

const upscaler = await sharedUpscaler();
const run = pictureJobs(upscaler);

const picture = pattern(16, 16);
const twoFrames = [picture, { ...picture, data: picture.data.toReversed() }];
const still = (format: "png" | "jpeg" | "webp" | "avif" | "gif" | "tiff") =>
  toSharp(picture).toFormat(format).toBuffer();
const several = async (format: "webp" | "gif" | "tiff") =>
  sharp(await Promise.all(twoFrames.map(encodePng)), { join: { animated: true } })
    .toFormat(format)
    .toBuffer();
const { heic, jxl, animatedAvif } = await saveWithPillow({
  heic: [[picture], "HEIF"],
  jxl: [[picture], "JXL"],
  animatedAvif: [twoFrames, "AVIF"],
});
const [png, jpeg] = [await still("png"), await still("jpeg")];
const bmp = rawBmp(littleEndian(2, 1, 1, 1, 24), [], [1, 2, 3, 0]);

/** A file of each type, and what docs/formats.md says that `same` makes of it. */
const SAMPLES: [format: FormatName, file: Uint8Array, same: string, frames: number][] = [
  ["png", png, "png", 1],
  ["jpeg", jpeg, "jpeg", 1],
  ["webp", await still("webp"), "webp", 1],
  ["webp", await several("webp"), "webp", 2],
  ["avif", await still("avif"), "avif", 1],
  ["avif", animatedAvif, "webp", 2],
  ["gif", await several("gif"), "gif", 2],
  ["tiff", await several("tiff"), "tiff", 2],
  ["heic", heic, "jpeg", 1],
  ["jxl", jxl, "png", 1],
  ["bmp", bmp, "png", 1],
  ["tga", concat([0, 0, 3], Buffer.alloc(9), littleEndian(2, 1, 1), [8, 0, 99]), "tga", 1],
];

test("every picture format has a sample here, and every ending stands for one format", () => {
  for (const [name, { kind, endings }] of Object.entries(formats)) {
    assert.equal(
      SAMPLES.some(([format]) => format === name),
      kind === "picture",
      name,
    );
    for (const ending of endings) assert.equal(formatOfName(`a.png/b.c.${ending.toUpperCase()}`), name);
  }
  for (const name of ["png", "a.png/b", "a.png.txt", "a.constructor"])
    assert.equal(formatOfName(name), undefined);
});

for (const [format, file, same, frames] of SAMPLES) {
  test(`${format} of ${frames} frames is told by its content, and "same" gives ${same}`, async () => {
    const info = await upscaler.inspect(file);
    assert.deepEqual([info.format, formatOfContent(file)], [format, formats[format].signature && format]);
    const result = await run(file, { ...unchanged, format: "same" });
    // sharp reads no TGA, and Pillow does.
    const { mediaType, pages = 1 } =
      same === "tga"
        ? { mediaType: `image/x-${(await readIndexed(result.blob)).format.toLowerCase()}` }
        : await result.metadata();
    assert.deepEqual([result.format, resultFormat(info, { format: "same" }), pages], [same, same, frames]);
    assert.deepEqual([result.blob.type, outputFormats[result.format].mediaType], [mediaType, mediaType]);
  });
}

test("the first frame of an animated AVIF stays an AVIF", async () => {
  const options = { ...unchanged, format: "same", frames: "first" } as const;
  const promised = resultFormat(await upscaler.inspect(animatedAvif), options);
  assert.deepEqual([promised, (await run(animatedAvif, options)).format], ["avif", "avif"]);
});

test("the command's -f same goes by a file's content, as the library does, and not by its name", async () => {
  const cwd = folderWith({
    "in/a.png": heic,
    "in/b.jpg": heic,
    "in/c.heic": png,
    "in/d.bmp": jpeg,
    "in/e": bmp,
    "in/f.avif": animatedAvif,
  });
  assert.equal((await runCommand("-i in -o out -f same -m nearest", { cwd })).status, 0);
  const described = filesUnder(cwd, "out").map(
    async (name) => `${name} ${(await sharp(readFileSync(join(cwd, "out", name))).metadata()).format}`,
  );
  assert.deepEqual(await Promise.all(described), [
    "a.jpg jpeg",
    "b.jpg jpeg",
    "c.heic png",
    "d.bmp jpeg",
    "e.png png",
    "f.webp webp",
  ]);
});

test("a refused file has a reason, which survives the worker and the naming of the file", async () => {
  for (const [content, code, reason] of [
    ["words", "unsupported-format", "not-a-picture"],
    ["%PDF-1.7", "unsupported-format", "not-a-picture"],
    ["8BPS", "unsupported-format", "picture-not-read"],
    ["", "bad-picture", undefined],
  ] as const) {
    const file = new File([content], "a.png");
    await assert.rejects(upscaler.inspect(file), { code, reason, message: /^a\.png: Th|^a\.png: Photoshop/ });
    await assert.rejects(upscaler.upscale(file), { code, reason });
  }
});

test("a refused archive and a failed page have reasons, in the command's JSON too", async () => {
  await assert.rejects(upscaleZip(upscaler, concat("Rar!\x1a\x07")), { reason: "archive-not-read" });
  await assert.rejects(upscaleZip(upscaler, pythonZip([{ name: "a.txt", content: "" }])), {
    reason: "no-pictures",
  });
  const book = pythonZip([
    { name: "1.png", content: "words" },
    { name: "2.png", content: png, method: METHODS.bzip2 },
  ]);
  // The lowest bit of the flags, in the table of contents.
  const locked = Buffer.from(book);
  locked[locked.indexOf("PK\x01\x02", 0, "latin1") + 8]! |= 1;
  await assert.rejects(upscaleZip(upscaler, locked), { reason: "password" });

  const cwd = folderWith({ "a.cbz": book, "b.txt": "words" });
  const [archive, text] = (await runCommand("-i a.cbz b.txt -o out -m nearest --json", { cwd })).records();
  assert.deepEqual(
    [...archive.failures, text.error].map(({ reason }) => reason),
    ["not-a-picture", "compression-not-read", "not-a-picture"],
  );
});
