import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import type { UpscaleOptions } from "kakudai";
import { upscaleArchive } from "kakudai/archive";
import sharp from "sharp";
import { entriesOf, zipOf } from "../support/archives.ts";
import { runCommand } from "../support/command.ts";
import { filesUnder, folderWith } from "../support/folders.ts";
import { encodePng, pattern, toSharp } from "../support/pictures.ts";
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

async function upscaled(zip: Buffer, options: UpscaleOptions = {}) {
  const { readable, writable } = new TransformStream();
  const [result, bytes] = await Promise.all([
    upscaleArchive(upscaler, new File([new Uint8Array(zip)], "a.cbz"), writable, {
      model: "lite",
      ...options,
    }),
    new Response(readable).arrayBuffer(),
  ]);
  return { ...result, entries: entriesOf(new Uint8Array(bytes)) };
}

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
  const { entries, pages } = await upscaled(zipOf(names.map((name) => [name, png])), { format: "webp" });
  assert.deepEqual(
    entries.map(([name]) => name),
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
