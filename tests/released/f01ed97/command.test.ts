import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { entriesOf, zipOf } from "../../support/archives.ts";
import { runCommand } from "../../support/command.ts";
import { filesUnder, folderWith } from "../../support/folders.ts";
import { animation, DOUBLER, describe, pages, photo, png } from "./files.ts";

const book = zipOf([
  ["1.png", png],
  ["2.jpg", photo],
]);
const files = {
  "in.png": png,
  "in.jpg": photo,
  "book.cbz": book,
  "pictures/a.jpeg": photo,
  "pictures/b.gif": animation,
  "pictures/c.tif": pages,
  "pictures/book.cbz": book,
  "unread/a.psd": "8BPS",
  "own/twice.param": DOUBLER,
  "own/twice.bin": "",
};

/** The exit status, and each file that appears. */
const LINES: Record<string, string> = {
  "-i in.jpg -o wall.jpg --width 38 --height 21 --fit cover --metadata keep": "0, wall.jpg jpeg 38×21",
  "-i in.png -o out.tif -m nearest --width 30 --height 30 --fit pad --dpi 300 --metadata keep-with-location":
    "0, out.tif tiff 30×30",
  "-i pictures -o mixed -f same --frames all -m nearest":
    "0, mixed/a.jpeg jpeg 24×20, mixed/b.gif gif 12×8 ×3, mixed/c.tif tiff 12×8 ×3",
  "-i pictures/b.gif in.png -o out -f tiff --frames first -m nearest":
    "0, out/b.tiff tiff 12×8, out/in.tiff tiff 24×20",
  "-i pictures/b.gif -o out.gif --frames all -m nearest --metadata none --fit inside":
    "0, out.gif gif 12×8 ×3",
  "-i book.cbz -o large.cbz -m nearest": "0, large.cbz 1.png png 24×20 + 2.jpg jpeg 24×20",
  "-i in.png -o out.png -m own/twice.param --model-range 255 --model-order bgr": "0, out.png png 24×20",
  "-i in.png -o out.png -m own -n twice": "0, out.png png 48×40",
  "-i in.png -o out.png -m lite --backend webgpu": "0, out.png png 24×20",
  "-i unread -o out -m nearest": "1",
};

async function describeBook(zip: Buffer): Promise<string> {
  const entries = entriesOf(zip).map(async ([name, content]) => `${name} ${await describe(content)}`);
  return (await Promise.all(entries)).join(" + ");
}

for (const [line, expected] of Object.entries(LINES)) {
  test(`f01ed97: kakudai ${line}`, async () => {
    const cwd = folderWith(files);
    const { status, stderr } = await runCommand(line, { cwd });
    const outcome = [String(status)];
    for (const name of filesUnder(cwd).filter((name) => !(name in files))) {
      const content = readFileSync(join(cwd, name));
      outcome.push(`${name} ${await (name.endsWith(".cbz") ? describeBook : describe)(content)}`);
    }
    assert.equal(outcome.join(", "), expected, stderr);
  });
}

test("f01ed97: --json has an archive's result", async () => {
  const { records } = await runCommand("-i book.cbz -o large.cbz -m nearest -f webp --json", {
    cwd: folderWith(files),
  });
  const [{ input, output, pages, failures, notices }] = records();
  assert.deepEqual(
    [input, output, pages.length, pages[1].name, pages[1].format, failures, notices],
    ["book.cbz", "large.cbz", 2, "2.jpg", "webp", [], []],
  );
});
