// tests/browser/page-books.spec.ts checks that the layout stays.
import assert from "node:assert/strict";
import { test } from "node:test";
import sharp from "sharp";
import { entriesOf, upscaleZip } from "../support/archives.ts";
import { epubOf, xhtml } from "../support/epubs.ts";
import { littleEndian, rawBmp } from "../support/picture-files.ts";
import { encodePng, pattern, toSharp } from "../support/pictures.ts";
import { sharedUpscaler } from "../support/upscaler.ts";

const upscaler = await sharedUpscaler();
const png = await encodePng(pattern(12, 10));
const jpeg = await toSharp(pattern(12, 10)).jpeg().toBuffer();

test("an EPUB starts with its stored mimetype, and its pictures keep their names and formats", async () => {
  const page = xhtml(
    '<meta name="viewport" content="width=12, height=10"/>',
    '<img src="a.jpg" width="12"/>',
  );
  const original = epubOf({ "1.xhtml": page, "a.jpg": jpeg, "b.png": png, "misnamed.jpg": png });
  const { zip, failures } = await upscaleZip(upscaler, original, { format: "webp" });
  assert.deepEqual(failures, []);
  // Its flags, its method, and the length of its extra field.
  assert.deepEqual([zip.readUInt16LE(6), zip.readUInt16LE(8), zip.readUInt16LE(28)], [0, 0, 0]);
  assert.equal(zip.toString("latin1", 30, 58), "mimetypeapplication/epub+zip");
  const [before, after] = [entriesOf(original), entriesOf(zip)];
  assert.deepEqual(after.slice(0, 4), [before.at(-1), ...before.slice(0, 3)]);
  const pictures = after.slice(4).map(async ([name, content]) => {
    const { format, width } = await sharp(content).metadata();
    return `${name} ${format} ${width}`;
  });
  assert.deepEqual(await Promise.all(pictures), [
    "book/a.jpg jpeg 24",
    "book/b.png png 24",
    "book/misnamed.jpg png 24",
  ]);
});

test("a picture that cannot change without harm to the book is kept, and named", async () => {
  const original = epubOf({
    "a.css":
      "li { list-style-image: url(dot.png) } .page { background-size: cover } p { background: url(b.png) }",
    "1.xhtml": xhtml("", '<img srcset="dense.png 2x"/>'),
    "dot.png": png,
    "b.png": png,
    "dense.png": png,
    "old.bmp": rawBmp(littleEndian(4, 1, 1, 0x180001, 0, 0, 0, 0, 0, 0), [], [1, 2, 3, 0]),
  });
  const { zip, failures } = await upscaleZip(upscaler, original);
  assert.deepEqual(
    failures.map(({ name, message }) => `${name} ${/layout|BMP/.exec(message)}`),
    ["book/dot.png layout", "book/b.png layout", "book/dense.png layout", "book/old.bmp BMP"],
  );
  assert.deepEqual(new Set(failures.map(({ reason }) => reason)), new Set(["fixed-by-book"]));
  assert.deepEqual(new Map(entriesOf(zip)), new Map(entriesOf(original)));
});

test("an EPUB's pictures are neither cropped nor padded", async () => {
  const options = { width: 40, height: 40, fit: "pad" } as const;
  await assert.rejects(upscaleZip(upscaler, epubOf({ "a.png": png }), options), { code: "bad-option" });
});
