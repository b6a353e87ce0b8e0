// What becomes of an archive's entries, names and comments. 7-Zip and Python's zipfile judge the results.
import assert from "node:assert/strict";
import { openAsBlob, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { crc32 } from "node:zlib";
import { archiveKindOf, listPages, upscaleArchive } from "kakudai/archive";
import sharp from "sharp";
import { entriesOf, METHODS, pythonZip, sevenZipListing, upscaleZip, zipOf } from "../support/archives.ts";
import { skipUnless, testData } from "../support/data.ts";
import { folderWith } from "../support/folders.ts";
import { sevenZip } from "../support/outside-programs.ts";
import { concat, littleEndian } from "../support/picture-files.ts";
import { encodePng, pattern } from "../support/pictures.ts";
import { sharedUpscaler } from "../support/upscaler.ts";

const { skip } = sevenZip;
const upscaler = await sharedUpscaler();
const png = await encodePng(pattern(12, 10));
const notes = "All work and no play. ".repeat(40);
const pageNamed = (name: string) => ({ name, content: png });
const threePages = pythonZip(["1.png", "2.png", "3.png"].map(pageNamed));

const codesOf = ({ failures }: { failures: { name: string; code: string }[] }) =>
  failures.map(({ name, code }) => `${name} ${code}`);

const widthsOf = (zip: Buffer) =>
  Promise.all(entriesOf(zip).map(async ([, content]) => (await sharp(content).metadata()).width));

function packedBySevenZip(files: Record<string, string | Uint8Array>, ...switches: string[]): Buffer {
  const [folder, path] = [folderWith(files), join(folderWith({}), "a.out")];
  sevenZip.run(["a", ...switches, path, join(folder, "*")]);
  return readFileSync(path);
}

test("an archive with entries that its table of contents leaves out is refused", async () => {
  const nested = pythonZip([
    pageNamed("1.png"),
    { name: "bonus.zip", content: threePages },
    pageNamed("2.png"),
  ]);
  const endOfInner = nested.indexOf(threePages) + threePages.length;
  const miscounted = (count: number) =>
    concat(threePages.subarray(0, -14), littleEndian(2, count, count), threePages.subarray(-10));
  for (const zip of [
    nested.subarray(0, endOfInner),
    nested.subarray(0, endOfInner + 100),
    concat("a program's code", nested.subarray(0, endOfInner + 100)),
    concat(threePages, threePages),
    miscounted(0),
    miscounted(2),
    miscounted(4),
  ])
    await assert.rejects(upscaleZip(upscaler, zip), { code: "bad-picture", message: /^a\.cbz: .*damaged/ });
});

test("other data before or after an archive, and ZIP64 records that it does not need, are no damage", async () => {
  const [body, end] = [threePages.subarray(0, -22), threePages.subarray(-22)];
  const long = (...values: number[]) => littleEndian(4, ...values.flatMap((value) => [value, 0]));
  const zip64 = concat(
    concat(
      "PK\x06\x06",
      long(44),
      littleEndian(2, 45, 45),
      long(0, 3, 3, end.readUInt32LE(12), end.readUInt32LE(16)),
    ),
    concat("PK\x06\x07", littleEndian(4, 0), long(body.length), littleEndian(4, 1)),
  );
  for (const zip of [
    concat("a program's code", threePages),
    concat(threePages, "\0\0\n"),
    concat(body, zip64, end),
  ])
    assert.deepEqual(await widthsOf((await upscaleZip(upscaler, zip)).zip), [24, 24, 24]);
});

test("a page whose own header is damaged fails alone, and is kept", async () => {
  for (const damagedBytes of [4, 30]) {
    const second = threePages.indexOf("PK\x03\x04", 4);
    const result = await upscaleZip(
      upscaler,
      Buffer.from(threePages).fill(0xff, second, second + damagedBytes),
    );
    assert.deepEqual(codesOf(result), ["2.png bad-picture"]);
    assert.deepEqual(await widthsOf(result.zip), [24, 12, 24]);
  }
});

test("a page that its attributes call a folder is upscaled", async () => {
  const zip = Buffer.from(threePages);
  zip.writeUInt16LE(0o40755, zip.indexOf("PK\x01\x02") + 40);
  assert.deepEqual(await widthsOf((await upscaleZip(upscaler, zip)).zip), [24, 24, 24]);
});

test("entries of any compression method are copied, and a page's method is read or named", {
  skip,
}, async () => {
  // A picture that does not shrink would be stored.
  const page = await sharp(png).resize(48, 40, { kernel: "nearest" }).png({ compressionLevel: 0 }).toBuffer();
  const files = { "1.png": page, "notes.txt": notes };
  const fromPython = Object.entries(files).map(([name, content]) => ({
    name,
    content,
    method: METHODS.lzma,
  }));
  for (const [method, isRead, zip] of [
    ["Deflate", true],
    ["Deflate64", true],
    ["BZip2", false],
    ["PPMd", false],
    ["LZMA", false],
    ["LZMA", false, pythonZip(fromPython)],
  ] as const) {
    const original = zip ?? packedBySevenZip(files, "-tzip", `-mm=${method}`);
    const { failures, pages, zip: written } = await upscaleZip(upscaler, original);
    const [before, after] = [original, written].map((each) => sevenZipListing(each).entries);
    assert.ok(before![0]!.Method!.startsWith(method));
    assert.deepEqual([after![1]!.Method, after![1]!.CRC], [before![1]!.Method, before![1]!.CRC]);
    assert.deepEqual(
      [pages[0]?.width, failures[0]?.code],
      isRead ? [96, undefined] : [undefined, "unsupported-format"],
    );
    if (!isRead) assert.ok(failures[0]!.message.includes(method));
  }
});

test("comments and Unicode names survive, also where a page changes its format", { skip }, async () => {
  const unicodeField = (id: number, plain: string, text: string) =>
    concat(
      littleEndian(2, id, 5 + Buffer.byteLength(text)),
      [1],
      littleEndian(4, crc32(plain)),
      Buffer.from(text),
    );
  const inField = (name: string, content: Uint8Array | string) => {
    const plain = name.replace(/[^ -~]/g, "?");
    return { name: plain, content, comment: "a note", extraField: unicodeField(0x7075, plain, name) };
  };
  const original = pythonZip(
    [
      inField("表紙.png", png),
      inField("奥付.png", png),
      inField("../目次.txt", notes),
      { name: "é.png", content: png, comment: "première" },
    ],
    '{"series":"試験"}',
  );
  for (const [format, ending] of [
    ["png", "png"],
    ["jpeg", "jpg"],
  ] as const) {
    const { zip, pages } = await upscaleZip(upscaler, original, { format });
    const { archive, entries } = sevenZipListing(zip);
    assert.equal(archive.Comment, '{"series":"試験"}');
    assert.deepEqual(
      entries.map(({ Path, Comment }) => `${Path} ${Comment}`),
      [`表紙.${ending} a note`, `奥付.${ending} a note`, "_/目次.txt a note", `é.${ending} première`],
    );
    assert.equal(pages[0]!.name, "表紙.png");
    assert.ok(!zip.includes("../"));
  }
});

test("ComicInfo.xml keeps its place and its text, and gets the true sizes", { skip }, async () => {
  const wide = await encodePng(pattern(30, 10));
  const info = (sizes: string[]) =>
    `\u{feff}<ComicInfo><Title>試験</Title><!-- <Page Image="0" ImageWidth="1"/> --><Pages>${sizes
      .map((size, index) => `<Page Image="${index}" Bookmark="a > b" ${size} />`)
      .join("\r\n")}</Pages></ComicInfo>`;
  const sized = (bytes: number, width: number, height: number) =>
    `ImageSize="${bytes}" ImageWidth="${width}" ImageHeight="${height}"`;
  for (const encoding of ["utf8", "utf16le"] as const) {
    const content = Buffer.from(
      info([sized(png.length, 12, 10), sized(6, 1, 1), "ImageWidth='30'"]),
      encoding,
    );
    const original = pythonZip([
      { name: "ComicInfo.xml", content, method: METHODS.deflate },
      { name: "10.png", content: wide },
      pageNamed("2.png"),
      { name: "3.png", content: "broken" },
    ]);
    const { zip } = await upscaleZip(upscaler, original, { format: "jpeg" });
    const { entries } = sevenZipListing(zip);
    assert.deepEqual(
      entries.map(({ Path }) => Path),
      ["ComicInfo.xml", "10.jpg", "2.jpg", "3.png"],
    );
    assert.equal(
      entriesOf(zip)[0]![1].toString(encoding),
      info([sized(Number(entries[2]!.Size), 24, 20), sized(6, 1, 1), "ImageWidth='60'"]),
    );
  }
});

test("a page that declares more than a picture may have is refused unread", async () => {
  // Unpacking it would show that it is smaller, and give `bad-picture`.
  const result = await upscaleZip(upscaler, zipOf([["1.png", png]], 1.2e9));
  assert.deepEqual(codesOf(result), ["1.png too-large"]);
});

test("a large entry is copied as fast as the destination takes it, and never held whole", async () => {
  const bytes = 32e6;
  const header = zipOf([["film.mp4", ""]]).subarray(0, 38);
  const zip = zipOf([
    ["film.mp4", ""],
    ["1.png", png],
  ]);
  const [table, end] = [zip.indexOf("PK\x01\x02"), zip.length - 22];
  const grow = (place: number) => zip.writeUInt32LE(zip.readUInt32LE(place) + bytes, place);
  // The first entry's packed size, the second's offset, and the table's.
  for (const place of [table + 20, zip.lastIndexOf("PK\x01\x02") + 42, end + 16]) grow(place);
  const folder = folderWith({ "a.zip": concat(header, Buffer.alloc(bytes), zip.subarray(header.length)) });
  const archive = await openAsBlob(join(folder, "a.zip"));

  let [read, written, held] = [0, 0, 0];
  const slice = archive.slice.bind(archive);
  archive.slice = (start, stop) => {
    const part = slice(start, stop);
    const stream = part.stream.bind(part);
    const counting = new TransformStream({
      transform(chunk, controller) {
        read += chunk.length;
        controller.enqueue(chunk);
      },
    });
    return Object.assign(part, { stream: () => stream().pipeThrough(counting) });
  };
  const destination = new WritableStream({
    async write(chunk) {
      held = Math.max(held, read - written);
      written += chunk.length;
      await new Promise(setImmediate);
    },
  });
  await upscaleArchive(upscaler, archive, destination, { model: "nearest" });
  assert.ok(
    read > bytes && written > bytes && held < bytes / 8,
    `${read} read, ${written} written, ${held} held`,
  );
});

test("an archive is told by its content, and a document in a ZIP is none", { skip }, async () => {
  const holding = (...names: string[]) => pythonZip([...names, "1.png"].map(pageNamed));
  const others = {
    "7z": packedBySevenZip({ "1.png": png }, "-t7z"),
    tar: packedBySevenZip({ "1.png": png }, "-ttar"),
    rar: concat("Rar!\x1a\x07\x01\0", Buffer.alloc(99)),
  };
  for (const [name, content, kind] of [
    ["a.cbr", threePages, "zip"],
    ["a.png", threePages, "zip"],
    ["a.cbr", threePages.subarray(0, 99), "zip"],
    ["a.zip", concat("a program's code", threePages), "zip"],
    ["a.zip", holding("mimetype", "META-INF/container.xml", "a.opf"), "epub"],
    ["a.cbz", holding("mimetype"), "zip"],
    ["a.cbz", png, undefined],
    ["a.kra", holding("mimetype"), undefined],
    ["a.docx", holding("[Content_Types].xml"), undefined],
    ["a.apk", holding("AndroidManifest.xml"), undefined],
    ...Object.entries(others).map(([kind, content]) => ["a.cbz", content, kind] as const),
  ] as const)
    assert.equal(await archiveKindOf(new File([new Uint8Array(content)], name)), kind, name);
  for (const [kind, content] of Object.entries(others)) {
    const message = new RegExp(`This is a ${kind} archive`, "i");
    await assert.rejects(listPages(new Blob([new Uint8Array(content)])), {
      code: "unsupported-format",
      message,
    });
  }
});

const faults = testData("faults/book.epub");

test("the files that users reported", { skip: skip || skipUnless(faults) }, async () => {
  const upscaled = (name: string) => upscaleZip(upscaler, readFileSync(join(faults.path, "..", name)));
  await assert.rejects(upscaled("cut-nested.zip"), { code: "bad-picture" });
  await assert.rejects(upscaled("count.zip"), { code: "bad-picture" });
  await assert.rejects(upscaled("really-rar.cbz"), { code: "unsupported-format", message: /RAR/ });
  for (const [name, paths, failures] of [
    ["bad-local.zip", "0.png 1.png 2.png", ["1.png bad-picture"]],
    ["lzma.zip", "1.png n.txt", ["1.png unsupported-format"]],
    ["unicode-path.zip", "表紙.png", []],
    ["deflate64.cbz", "1.jpg", []],
    ["tagged.cbz", "1.jpg ComicInfo.xml", []],
    ["book.epub", "mimetype META-INF/container.xml c.opf p.xhtml a.jpg", []],
  ] as const) {
    const result = await upscaled(name);
    const { entries } = sevenZipListing(result.zip);
    assert.deepEqual([entries.map(({ Path }) => Path).join(" "), codesOf(result)], [paths, failures]);
  }
});
