import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { listModels } from "kakudai/node";
import sharp from "sharp";
import { run as runTool } from "../../../wasm/toolchain/system.mjs";
import { entriesOf } from "../../support/archives.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { animation, book, DOUBLER, describe, pages, photo, png } from "./files.ts";
import { names, run } from "./program.ts";

const blobOf = (bytes: Uint8Array) => new Blob([new Uint8Array(bytes)]);
const seen = await run(
  {
    photo: blobOf(photo),
    animation: blobOf(animation),
    pages: blobOf(pages),
    book: blobOf(book),
    param: new Blob([DOUBLER]),
  },
  { width: 1, height: 1, data: Uint8ClampedArray.of(10, 20, 30, 128) },
  { modelsUrl: scratchFolder(), libraryUrl: new URL(".", import.meta.resolve("kakudai")) },
);
const fileOf = async (name: string) => Buffer.from(await seen.results[name]!.blob.arrayBuffer());

test("f01ed97: a program compiles", () => {
  const options = ["--ignoreConfig", "--strict", "--noEmit", "--module", "preserve", "--target", "es2022"];
  runTool("node_modules/.bin/tsc", [...options, join(import.meta.dirname, "program.ts")], { stdio: "pipe" });
});

test("f01ed97: jobs give what they gave", async () => {
  const described = Object.entries(seen.results).map(
    async ([name, { blob, format, frames, model, notices }]) =>
      [
        name,
        blob.type,
        format,
        frames,
        model,
        await describe(await fileOf(name)),
        ...notices.map(({ code }) => code),
      ].join(", "),
  );
  assert.deepEqual(await Promise.all(described), [
    "cover, image/tiff, tiff, 1, nearest, tiff 20×20",
    "pad, image/gif, gif, 1, nearest, gif 20×20, metadata-dropped",
    "print, image/jpeg, jpeg, 1, nearest, jpeg 24×20",
    "animation, image/gif, gif, 3, nearest, gif 12×8 ×3",
    "first, image/png, png, 1, nearest, png 12×8, first-frame",
    "pages, image/tiff, tiff, 3, nearest, tiff 12×8 ×3",
    "own, image/png, png, 1, mine, png 24×20",
  ]);
  const { density, exif } = await sharp(await fileOf("print")).metadata();
  assert.deepEqual([density, exif?.includes("Hokusai")], [300, true]);
  assert.deepEqual((await sharp(await fileOf("animation")).metadata()).delay, [50, 70, 90]);
  const { passes, gpu, engineRefusal } = seen.results.own!;
  assert.deepEqual([passes, gpu, engineRefusal], [1, undefined, undefined]);
});

test("f01ed97: bare pixels and frames are what they were", () => {
  const { enlarged, frame, infos } = seen;
  assert.deepEqual(
    [enlarged.width, enlarged.height, [...enlarged.data]],
    [2, 2, Array(4).fill([10, 20, 30, 128]).flat()],
  );
  assert.deepEqual(
    [frame.width, frame.height, frame.milliseconds, [...frame.data.slice(0, 4)]],
    [6, 4, 70, [100, 0, 0, 255]],
  );
  assert.deepEqual(
    infos.map(({ format, frames, paged }) => [format, frames, paged]),
    [
      ["gif", 3, false],
      ["tiff", 3, true],
    ],
  );
});

test("f01ed97: the descriptions of models and options are what they were", () => {
  const models = new Map(seen.models.map((model) => [model.name, model]));
  const { kept, keptNoiseLevels, unsure } = models.get("lite")!;
  assert.deepEqual([kept, keptNoiseLevels, unsure], [true, [-1, 0, 1, 2, 3], false]);
  for (const name of names.models) {
    assert.ok(models.get(name)?.backends.includes("webgpu"), name);
    assert.ok(
      listModels().some((model) => model.name === name),
      name,
    );
  }
  assert.deepEqual([seen.size, seen.fits], [{ width: 20, height: 20 }, [false, true]]);

  const { scale, format, backend, range, order } = seen.form;
  assert.deepEqual([scale.range?.min, scale.range?.max, scale.flag?.short], [1, 32, "s"]);
  assert.deepEqual([scale.accepts(1.5), scale.accepts("2"), typeof scale.expected], [true, false, "string"]);
  assert.deepEqual([format.preset, backend.preset], ["png", "auto"]);
  for (const [{ choices }, values] of [
    [format, ["png", "jpeg", "webp", "avif", ...names.formats, "same"]],
    [backend, names.backends],
    [range, [1, 255]],
    [order, ["rgb", "bgr"]],
  ] as const) {
    for (const value of values) assert.ok(choices?.includes(value), `${value}`);
  }
});

test("f01ed97: kakudai/archive keeps a book's order, formats and other files", async () => {
  const { pages, failures, notices, parts, listed, cover } = seen.book;
  assert.deepEqual(
    listed.map(({ name, bytes }) => [name, bytes]),
    [
      ["b/2.jpg", photo.length],
      ["1.png", png.length],
      ["cut.png", 60],
    ],
  );
  assert.deepEqual(Buffer.from(await cover.arrayBuffer()), photo);
  assert.deepEqual(
    pages.map(({ name, format, width }) => `${name} ${format} ${width}`),
    ["b/2.jpg jpeg 24", "1.png png 24"],
  );
  assert.deepEqual(
    failures.map(({ name, code, message }) => [name, code, typeof message]),
    [["cut.png", "bad-picture", "string"]],
  );
  assert.deepEqual(notices, []);

  const written = new Map(entriesOf(Buffer.concat(parts)));
  assert.deepEqual([...written.keys()], ["b/2.jpg", "notes.txt", "1.png", "cut.png"]);
  assert.equal(await describe(written.get("b/2.jpg")!), "jpeg 24×20");
  assert.deepEqual(
    [`${written.get("notes.txt")}`, written.get("cut.png")],
    ["words", Buffer.from(png.slice(0, 60))],
  );
});
