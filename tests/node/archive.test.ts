import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import type { UpscaleResult } from "kakudai";
import { type ArchiveOptions, upscaleArchive } from "kakudai/archive";
import sharp from "sharp";
import { Names } from "../../web/lib/archive/names.ts";
import { apng } from "../support/animations.ts";
import { entriesOf, upscaleZip, zipOf } from "../support/archives.ts";
import { runCommand } from "../support/command.ts";
import { filesUnder, folderWith } from "../support/folders.ts";
import { draw, encodePng, pattern, toSharp } from "../support/pictures.ts";
import { sharedUpscaler } from "../support/upscaler.ts";

const upscaler = await sharedUpscaler();
const png = await encodePng(pattern(12, 10));
const jpeg = await toSharp(pattern(12, 10)).jpeg().toBuffer();
/** 表紙 in Shift-JIS, whose second byte is a backslash. */
const COVER = "\x95\x5c\x8e\x86";

const BOOK: [string, Uint8Array | string][] = [
  ["part/", ""],
  ["part/10.jpg", jpeg],
  [`${COVER}.png`, png],
  ["ComicInfo.xml", "<ComicInfo/>"],
  ["part/2.png", png.subarray(0, 60)],
  ["__MACOSX/._1.png", "not a page"],
];

test("a book keeps its order, names, types and other files, and a page that fails is named and kept", async () => {
  const cwd = folderWith({ "a.cbz": zipOf(BOOK) });
  const { status, stderr } = await runCommand("-i a.cbz -o b.cbz -m lite", { cwd });
  assert.equal(status, 1);
  assert.match(stderr, /a\.cbz: part\/2\.png: .*damaged.*kept as it was/);
  const entries = entriesOf(readFileSync(join(cwd, "b.cbz")));
  assert.deepEqual(
    entries.map(([name]) => name),
    BOOK.map(([name]) => name),
  );
  assert.deepEqual(
    entries.slice(3),
    BOOK.slice(3).map(([name, content]) => [name, Buffer.from(content)]),
  );
  const pages = await Promise.all(entries.slice(1, 3).map(([, content]) => sharp(content).metadata()));
  assert.deepEqual(
    pages.map(({ format, width }) => `${format} ${width}`),
    ["jpeg 24", "png 24"],
  );
});

test("another format renames pages without a clash, and no name leads outside", async () => {
  const names = [
    "1.jpg",
    "1.png",
    "1.webp",
    "../../up.png",
    "/root.png",
    "C:\\a\\..\\b.png",
    `${COVER}.png`,
    `${COVER}.png`,
  ];
  const { zip, pages } = await upscaleZip(upscaler, zipOf(names.map((name) => [name, png])), {
    format: "webp",
  });
  assert.deepEqual(
    entriesOf(zip).map(([name]) => name),
    [
      "1.jpg.webp",
      "1.png.webp",
      "1.webp",
      "_/_/up.webp",
      "root.webp",
      "a\\_\\b.webp",
      `${COVER}.webp`,
      `${COVER}.png.webp`,
    ],
  );
  assert.equal(pages.at(-1)!.name, "表紙.png");
});

test("an archive that is too large, damaged or without pictures is refused at once, and nothing is written", async () => {
  for (const [zip, message] of [
    [
      zipOf(
        [
          ["1.png", png],
          ["2.png", png],
        ],
        3e9,
      ),
      /limits are 4 GB/,
    ],
    [zipOf(BOOK).subarray(0, 400), /archive is damaged/],
    [zipOf([["notes.txt", "hello"]]), /no pictures/],
  ] as const) {
    const cwd = folderWith({ "a.zip": zip });
    const { status, stderr } = await runCommand("-i a.zip -o b.zip", { cwd });
    assert.deepEqual([status, filesUnder(cwd)], [1, ["a.zip"]]);
    assert.match(stderr, message);
  }
});

test("a page that is larger than it claims fails alone", async () => {
  const { readable, writable } = new TransformStream();
  const archive = new Blob([new Uint8Array(zipOf([["1.png", Buffer.alloc(1e6)]], 10))]);
  const [{ failures }] = await Promise.all([
    upscaleArchive(upscaler, archive, writable),
    new Response(readable).blob(),
  ]);
  assert.deepEqual(
    failures.map(({ name, code }) => [name, code]),
    [["1.png", "bad-picture"]],
  );
});

test("pages leave one by one, progress covers them all, and a cancel aborts the destination", async () => {
  const book = new Blob([
    new Uint8Array(zipOf(Array.from({ length: 8 }, (_, page) => [`${page}.png`, png]))),
  ]);
  const cancel = new AbortController();
  let [bytes, fraction, aborted] = [0, 0, false];
  const destination = new WritableStream({
    write(chunk) {
      bytes += chunk.length;
    },
    abort() {
      aborted = true;
    },
  });
  const onProgress = (progress: { fraction: number }) => {
    fraction = progress.fraction;
    if (fraction >= 0.5) cancel.abort(new Error("enough"));
  };
  await assert.rejects(
    upscaleArchive(upscaler, book, destination, { model: "lite", signal: cancel.signal, onProgress }),
    /enough/,
  );
  assert.deepEqual([fraction, aborted, bytes > 3 * png.length], [0.5, true, true]);
});

test("each of many equal names takes a few look-ups", (t) => {
  const originals = Array.from({ length: 1000 }, () => "a.png");
  const names = new Names(originals);
  const has = t.mock.method(Set.prototype, "has");
  const given = originals.map((name) => names.give(name, "webp"));
  const lookUps = has.mock.callCount();
  has.mock.restore();
  assert.equal(new Set(given).size, originals.length);
  assert.ok(lookUps >= originals.length && lookUps <= 3 * originals.length, `${lookUps} look-ups`);
});

const frames = [20, 120, 220].map((red) => draw(12, 10, () => [red, 60, 90]));
const scan = await sharp(await Promise.all(frames.map(encodePng)), { join: { animated: true } })
  .tiff()
  .toBuffer();
const withFrames = zipOf([
  ["still.png", png],
  ["moving.png", apng(frames)],
  ["scan.tif", scan],
  ["again.png", apng(frames)],
]);

test("pages keep their frames by default", async () => {
  const { zip, notices } = await upscaleZip(upscaler, withFrames);
  const entries = new Map(entriesOf(zip));
  const animationControl = entries.get("moving.png")!.indexOf("acTL");
  assert.equal(entries.get("moving.png")!.readUInt32BE(animationControl + 4), 3);
  const { width, pages } = await sharp(entries.get("scan.tif")).metadata();
  assert.deepEqual([width, pages, notices], [24, 3, []]);
});

test("a notice names every page that it concerns, and no other", async () => {
  const { notices } = await upscaleZip(upscaler, withFrames, { format: "jpeg" });
  assert.deepEqual(
    notices.map(({ code, message, pages }) => [code, message.split(": ")[0], pages]),
    [
      ["first-frame", "moving.png, again.png", ["moving.png", "again.png"]],
      ["first-frame", "scan.tif", ["scan.tif"]],
    ],
  );
});

test("a run that was cancelled goes on from the pages that it reported, and gives the same archive", async (t) => {
  const book = zipOf([
    ["1.png", png],
    ["2.png", "broken"],
    ["3.jpg", jpeg],
    ["4.png", png],
  ]);
  const cancel = new AbortController();
  const kept = new Map<number, UpscaleResult>();
  const told: string[] = [];
  const onPage: ArchiveOptions["onPage"] = (page) => {
    told.push(`${page.name} ${page.index}/${page.count} ${"failure" in page ? page.failure.code : "done"}`);
    if ("result" in page) kept.set(page.index, page.result);
    if (page.index === 2) cancel.abort(new Error("enough"));
  };
  await assert.rejects(upscaleZip(upscaler, book, { onPage, signal: cancel.signal }), /enough/);
  assert.deepEqual(told, ["1.png 0/4 done", "2.png 1/4 unsupported-format", "3.jpg 2/4 done"]);

  const whole = await upscaleZip(upscaler, book);
  const upscale = t.mock.method(upscaler, "upscale");
  const resumed = await upscaleZip(upscaler, book, { reuse: ({ index }) => kept.get(index) });
  assert.deepEqual(
    upscale.mock.calls.map((call) => (call.arguments[0] as File).name),
    ["4.png"],
  );
  assert.deepEqual(resumed.zip, whole.zip);
});
