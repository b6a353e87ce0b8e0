// What `metadata: "keep"` carries over, and what it must not, as exiftool sees it.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { deflateSync } from "node:zlib";
import type { OutputFormat } from "kakudai";
import sharp from "sharp";
import { skipUnless, testData } from "../support/data.ts";
import { tagsOf, withTags } from "../support/exiftool.ts";
import { exiftool } from "../support/outside-programs.ts";
import { bigEndian, concat, withChunks } from "../support/picture-files.ts";
import { pictureJobs, unchanged } from "../support/picture-jobs.ts";
import { encodePng, pattern, toSharp } from "../support/pictures.ts";
import { sharedUpscaler } from "../support/upscaler.ts";

const run = pictureJobs(await sharedUpscaler());
const png = await encodePng(pattern(16, 16));
const jpeg = await toSharp(pattern(16, 16)).jpeg().toBuffer();
const faults = testData("faults");
const fault = (name: string) => readFileSync(`${faults.path}/${name}`);
const withFaults = { skip: skipUnless(faults, exiftool) };

async function keep(
  source: Uint8Array,
  format: OutputFormat,
  expected: Record<string, unknown>,
  codes: string[] = [],
) {
  const result = await run(source, { ...unchanged, format, metadata: "keep" });
  const tags = tagsOf(result.file);
  const found = Object.fromEntries(Object.keys(expected).map((name) => [name, tags[name]]));
  assert.deepEqual([found, result.codes, tags["ExifTool:Warning"]], [expected, codes, undefined]);
  return tags;
}

for (const format of ["png", "jpeg", "webp", "avif", "tiff"] as const) {
  test(`${format} keeps PNG's texts, IPTC's and a long comment`, withFaults, async () => {
    const [author, copyright, comment] =
      format === "png"
        ? ["PNG:Author", "PNG:Copyright", "PNG:Parameters"]
        : ["XMP-dc:Creator", "XMP-dc:Rights", "XMP-exif:UserComment"];
    await keep(fault("text-chunks.png"), format, {
      [author]: "A. Tester",
      [copyright]: "CC0",
      [comment]: "a red square, Seed: 1",
    });
    await keep(fault("iptc-only.jpg"), format, {
      "XMP-dc:Creator": "A. Tester",
      "XMP-dc:Rights": "CC0",
      "XMP-dc:Subject": "square",
    });
    const long = tagsOf(fault("long-comment.jpg"))["ExifIFD:UserComment"] as string;
    assert.ok(long.length > 1000, `${long.length} letters`);
    await keep(fault("long-comment.jpg"), format, { "ExifIFD:UserComment": long });
  });
}

test("GIF says that it loses them, and nothing is kept or said unasked", faults, async () => {
  for (const name of ["text-chunks.png", "iptc-only.jpg", "long-comment.jpg"]) {
    const gif = await run(fault(name), { ...unchanged, format: "gif", metadata: "keep" });
    assert.deepEqual(gif.codes, ["metadata-dropped"]);
    for (const format of ["png", "jpeg"] as const) {
      const { file, codes } = await run(fault(name), { ...unchanged, format });
      assert.deepEqual([/Tester|square/.test(`${concat(file)}`), codes], [false, []]);
    }
  }
});

test("only allowed EXIF tags survive", withFaults, async () => {
  const source = withTags(fault("serial.jpg"), { OwnerName: "Someone", HostComputer: "desk", ISO: 200 });
  const tags = await keep(source, "jpeg", { "IFD0:Make": "Cam", "ExifIFD:ISO": 200 });
  assert.deepEqual(
    Object.keys(tags)
      .filter((name) => /^(IFD0|ExifIFD):/.test(name))
      .map((name) => name.split(":")[1]),
    ["Make", "ISO", "ExifVersion", "UserComment", "FlashpixVersion", "ColorSpace"],
  );
});

test("text stays text, in any coding and any kind of chunk", exiftool, async () => {
  const source = withChunks(png, {
    tEXt: concat("Copyright\0\xa9 <Zo\xeb> & co"),
    zTXt: concat("Description\0\0", deflateSync("Two\nlines")),
    iTXt: concat("Author\0\x01\0ja\0\0", deflateSync("山田 😀")),
  });
  await keep(source, "png", {
    "PNG:Copyright": "© <Zoë> & co",
    "PNG:Description": "Two\nlines",
    "PNG:Author": "山田 😀",
  });
  await keep(source, "jpeg", {
    "XMP-dc:Rights": "© <Zoë> & co",
    "XMP-dc:Description": "Two\nlines",
    "XMP-dc:Creator": "山田 😀",
  });
  await keep(withTags(jpeg, { Comment: "A </note>" }), "webp", { "XMP-exif:UserComment": "A </note>" });
  // Windows' own tag for the author, by hand because exiftool cannot write an emoji there.
  const author = Buffer.from("山田 😀\0", "utf16le");
  const eXIf = concat(
    "MM\0*\0\0\0\x08",
    bigEndian(2, 1, 40_093, 1),
    bigEndian(4, author.length, 26, 0),
    author,
  );
  await keep(withChunks(png, { eXIf }), "webp", { "XMP-dc:Creator": "山田 😀" });
});

test("IPTC data is read from TIFF and PNG too, and its place only when asked for", exiftool, async () => {
  for (const file of [jpeg, png, await sharp(png).tiff().toBuffer()]) {
    const source = withTags(file, {
      "IPTC:By-line": "Zoë",
      "IPTC:Caption-Abstract": "A view",
      "IPTC:City": "Leeds",
    });
    await keep(source, "jpeg", {
      "XMP-dc:Creator": "Zoë",
      "XMP-dc:Description": "A view",
      "XMP-photoshop:City": undefined,
    });
    const placed = await run(source, { ...unchanged, metadata: "keep-with-location" });
    assert.equal(tagsOf(placed.file)["XMP-photoshop:City"], "Leeds");
  }
});

test("a text under an unknown keyword is not kept, as it may hold the place", async () => {
  const source = withChunks(png, { tEXt: concat("exif:GPSLatitude\x0051/1, 30/1") });
  assert.equal(concat((await run(source, { ...unchanged, metadata: "keep" })).file).indexOf("51/1"), -1);
});

test("what a format has no room or place for gives a notice, and the rest is kept", exiftool, async () => {
  const long = "long ".repeat(14_000).trim();
  for (const name of ["ExifIFD:UserComment", "XMP-dc:Description"]) {
    const source = withTags(png, { [name]: long, "IFD0:Artist": "Me", "XMP-dc:Rights": "Mine" });
    const rest = { "IFD0:Artist": "Me", "XMP-dc:Rights": "Mine" };
    await keep(source, "webp", { [name]: long, ...rest });
    await keep(source, "jpeg", { [name]: undefined, ...rest }, ["metadata-dropped"]);
  }
  const generated = withChunks(png, { tEXt: concat("workflow\0nodes") });
  await keep(generated, "png", { "PNG:Workflow": "nodes" });
  await keep(generated, "jpeg", {}, ["metadata-dropped"]);
});
