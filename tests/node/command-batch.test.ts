import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { runCommand, startCommand } from "../support/command.ts";
import { filesUnder, folderWith } from "../support/folders.ts";
import { decode, encodePng, pattern, toSharp } from "../support/pictures.ts";

const pngOfWidth = (width: number, height = 8) => encodePng(pattern(width, height));
const png = await pngOfWidth(8);
const BATCH = "-i in -o out -m nearest";

test("a batch goes on past a bad file, names it, and keeps the tree", async () => {
  const cwd = folderWith({
    "in/broken.png": png.slice(0, 60),
    "in/good.png": png,
    "in/notes.txt": "not a picture",
    "in/.hidden.png": png,
    "in/sub/deep/no-extension": png,
  });
  symlinkSync("..", join(cwd, "in/sub/loop"));
  const { status, stderr, records } = await runCommand(`${BATCH} --json`, { cwd });
  assert.equal(status, 1);
  assert.match(
    stderr,
    /^kakudai: in\/broken.png: .*in\/notes.txt: skipped.*2 upscaled, 1 skipped, 1 failed\n$/s,
  );
  assert.deepEqual(filesUnder(cwd, "out"), ["good.png", "sub/deep/no-extension.png"]);
  assert.deepEqual(
    records().map((record) => record.error?.code ?? record.skipped ?? record.width),
    ["bad-picture", 16, "not-a-picture", 16],
  );
});

test("every input gets an output of its own, with one extension", async () => {
  const cwd = folderWith({
    "in/a.png": await pngOfWidth(1),
    "in/a.jpg": await toSharp(pattern(2, 8)).jpeg().toBuffer(),
    "in/a.b.PNG": await pngOfWidth(3),
    "in/拡大.png": await pngOfWidth(4),
    "in/b.jpg": await pngOfWidth(5),
    "in/B.png": await pngOfWidth(6),
    "in/b-jpg.png": await pngOfWidth(7),
  });
  assert.equal((await runCommand(`${BATCH} -s 1`, { cwd })).status, 0);
  const widths: Record<string, number> = {};
  for (const name of filesUnder(cwd, "out")) widths[name] = (await decode(join(cwd, "out", name))).width;
  assert.deepEqual(widths, {
    "a.png": 1,
    "a-jpg.png": 2,
    "a.b.png": 3,
    "拡大.png": 4,
    "b-2.png": 5,
    "B.png": 6,
    "b-jpg.png": 7,
  });
});

test("several files and folders share one output folder", async () => {
  const cwd = folderWith({ "x/a.png": png, "y/a.png": png, "z/a.png": png });
  await runCommand("-i x/a.png y/a.png -i z -o out -m nearest -f jpg", { cwd });
  assert.deepEqual(filesUnder(cwd, "out"), ["a-png.jpg", "a.jpg", "z/a.jpg"]);
});

test("--skip-existing resumes, and an output folder inside the input is not read", async () => {
  const cwd = folderWith({ "a.png": png, "b.png": png, "out/a.png": "done before" });
  const { status } = await runCommand("-i . -o out -m nearest --skip-existing", { cwd });
  assert.deepEqual([status, filesUnder(cwd, "out")], [0, ["a.png", "b.png"]]);
  assert.equal(readFileSync(join(cwd, "out/a.png"), "utf8"), "done before");
});

test("a missing model or a wrong option ends the batch at its first file", async () => {
  const cwd = folderWith({ "in/a.png": png, "in/b.png": await pngOfWidth(20) });
  for (const [flags, message] of [
    ["-m cunet", /kakudai models get cunet.*1 failed, 1 not tried/s],
    ["-n 7", /"noise".*1 failed, 1 not tried/s],
    ["--region 10,0,4,4", /in\/a.png.*1 upscaled, 1 failed/s],
  ] as const) {
    const { status, stderr } = await runCommand(`${BATCH} ${flags}`, { cwd });
    assert.match(stderr, message);
    assert.equal(status, 1);
  }
});

test("a reader that leaves, as head does, stops the batch without a crash", async () => {
  const cwd = folderWith({ "in/a.png": png, "in/b.png": png, "in/c.png": png });
  const { stderr } = await runCommand(`${BATCH} --json`, { cwd, wrapper: ["sh", "-c", '"$@" | true', "sh"] });
  assert.equal(stderr, "1 upscaled, 2 not tried\nkakudai: interrupted\n");
});

test("control characters in a name do not reach the terminal", async () => {
  const cwd = folderWith({ "in/\x1b[2J.png": "broken" });
  assert.match((await runCommand(BATCH, { cwd })).stderr, /^kakudai: in\/\\u001b\[2J.png: /);
});

const slow = await pngOfWidth(1500, 1500);
for (const [signal, expectedStatus] of [
  ["SIGINT", 130],
  ["SIGTERM", 143],
  ["SIGKILL", null],
] as const) {
  test(`${signal} during the second of five files keeps the first, and nothing else`, async () => {
    const cwd = folderWith({
      "in/1.png": png,
      "in/2.png": slow,
      "in/3.png": png,
      "in/4.png": png,
      "in/5.png": png,
    });
    const { child, ended } = startCommand("-i in -o out -m lite --json", { cwd });
    await Promise.race([once(child.stdout, "data"), ended]);
    child.kill(signal);
    assert.equal((await ended).status, expectedStatus);
    assert.deepEqual(filesUnder(cwd, "out"), ["1.png"]);
    assert.equal((await decode(join(cwd, "out/1.png"))).width, 16);
  });
}

test("a write that runs out of room leaves the earlier file as it was", async () => {
  const cwd = folderWith({ "in/a.png": await pngOfWidth(300, 300), "out/a.png": "earlier" });
  const wrapper = ["sh", "-c", 'ulimit -f 1 && exec "$@"', "sh"];
  const { status, stderr } = await runCommand(BATCH, { cwd, wrapper });
  assert.match(stderr, /out\/a.png cannot be written: EFBIG/);
  assert.deepEqual([status, filesUnder(cwd, "out")], [1, ["a.png"]]);
  assert.equal(readFileSync(join(cwd, "out/a.png"), "utf8"), "earlier");
});

test("a terminal gets a progress bar with the time left, and a pipe gets none", async () => {
  const cwd = folderWith({ "in/a.png": png, "in/b.png": png });
  const wrapper = ["python3", "-c", "import pty, sys; pty.spawn(sys.argv[1:])"];
  const onTerminal = await runCommand(BATCH, { cwd, wrapper });
  assert.match(`${onTerminal.stdout}`, /\[#{10}-{10}\] 50% .*\d+ s left {2}2\/2 {2}in\/b.png/);
  assert.equal((await runCommand(BATCH, { cwd })).stderr, "2 upscaled\n");
});
