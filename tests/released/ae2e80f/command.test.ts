import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import sharp from "sharp";
import { runCommand } from "../../support/command.ts";
import { filesUnder, folderWith } from "../../support/folders.ts";
import { encodePng, pattern, toSharp } from "../../support/pictures.ts";

const png = await encodePng(pattern(12, 10));
const files = {
  "in.png": png,
  "in/a.png": png,
  "in/a.jpg": await toSharp(pattern(8, 6)).jpeg().toBuffer(),
  "in/deep/b.png": png,
  "in/notes.txt": "words",
  "cut.png": png.slice(0, 60),
  "done/a.png": await encodePng(pattern(3, 3)),
  "own.param": "7767517\n2 2\nInput in 0 1 x\nInterp up 1 1 x y 0=1 1=2.0 2=2.0\n",
  "own.bin": "",
};

/** The exit status, and each file that appears. */
const LINES: Record<string, string> = {
  "-i in.png -o out.png": "0, out.png png 24×20",
  "-i in.png -o out.jpg -n 1 -s 4 -t 0 -m lite -g -1 -j 1:2:2 -x -v": "0, out.jpg jpeg 48×40",
  "--input in.png --output out.webp --model lite --noise auto --width 18 --height 99 --quality 100 --tta 2 --tile auto --edges wrap --alpha bicubic --backend engine --threads 1 --gpu 0 --verbose":
    "0, out.webp webp 18×15",
  "-i in.png -o out/ -m nearest --scale 1.5 --format avif --region 2,2,4,6 --alpha drop --edges extend":
    "0, out/in.avif heif 6×9",
  "-i in.png -o out/ -m nearest -f jpg -t 32,32 --backend auto --alpha network --models-url in":
    "0, out/in.jpg jpeg 24×20",
  "-i in.png -o out.png -m own.param -n -1": "0, out.png png 24×20",
  "-i in -o out -m nearest": "0, out/a-jpg.png png 16×12, out/a.png png 24×20, out/deep/b.png png 24×20",
  "-i in/a.png in.png -o done -m nearest --skip-existing": "0, done/in.png png 24×20",
  "-i cut.png in.png -o out -m nearest": "1, out/in.png png 24×20",
  "-i in.png -o out.png -m models-cunet": "1",
  "-i in.png -o out.png -n 7": "1",
  "-i in.png -o out.png --edges sideways": "2",
  "-i in.png -o out.png -s big": "2",
  "-i in.png -o in.png": "2",
  "--version": "0",
  "-h": "0",
};

for (const [line, expected] of Object.entries(LINES)) {
  test(`ae2e80f: kakudai ${line}`, async () => {
    const cwd = folderWith(files);
    const { status } = await runCommand(line, { cwd });
    const outcome = [String(status)];
    for (const name of filesUnder(cwd)) {
      if (name in files) {
        assert.deepEqual(readFileSync(join(cwd, name)), Buffer.from(files[name]), name);
        continue;
      }
      const { format, width, height } = await sharp(join(cwd, name)).metadata();
      outcome.push(`${name} ${format} ${width}×${height}`);
    }
    assert.equal(outcome.join(", "), expected);
  });
}

test("ae2e80f: pipes, and the lines of --json", async () => {
  const piped = await runCommand("-i - -o - -m nearest", { stdin: png });
  assert.equal((await sharp(piped.stdout).metadata()).width, 24);

  const { records } = await runCommand("-i in.png cut.png in/a.png -o done -j 2 --json --skip-existing", {
    cwd: folderWith(files),
  });
  const of = (input: string) => records().find((record) => record.input === input);
  const { output, width, height, model, noise, backend, threads, notices, timings } = of("in.png");
  assert.deepEqual(
    [output, width, height, model, noise, backend, threads, notices[0].code, typeof timings.total],
    ["done/in.png", 24, 20, "lite", -1, "engine", 2, "default-model", "number"],
  );
  assert.deepEqual([of("cut.png").error.code, of("in/a.png").skipped], ["bad-picture", "output-exists"]);
});
