// The command and archives: how it tells them, and what a signal leaves of one.
import assert from "node:assert/strict";
import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { entriesOf, zipOf } from "../support/archives.ts";
import { runCommand, startCommand } from "../support/command.ts";
import { filesUnder, folderWith } from "../support/folders.ts";
import { concat } from "../support/picture-files.ts";
import { decode, encodePng, pattern } from "../support/pictures.ts";

const png = await encodePng(pattern(8, 6));
const zip = zipOf([["1.png", png]]);
const epub = zipOf([
  ["mimetype", "application/epub+zip"],
  ["META-INF/container.xml", "<container/>"],
  ["book.opf", "<package/>"],
  ["1.png", png],
]);
const rar = concat("Rar!\x1a\x07\x01\0", Buffer.alloc(40));
const sevenZip = concat("7z\xbc\xaf\x27\x1c\0\x04", Buffer.alloc(40));

test("an archive opens whatever its name, and keeps its ending", async () => {
  const cwd = folderWith({ "a.cbr": zip, "b.epub": epub, c: zip });
  for (const paths of ["a.cbr b.epub c -o out", "a.cbr -o out/d.cbr", "b.epub -o out/e.epub"])
    assert.equal((await runCommand(`-m nearest -i ${paths}`, { cwd })).status, 0, paths);
  assert.deepEqual(filesUnder(cwd, "out"), ["a.cbr", "b.epub", "c", "d.cbr", "e.epub"]);
  for (const name of filesUnder(cwd, "out")) {
    const entries = new Map(entriesOf(readFileSync(join(cwd, "out", name))));
    assert.equal((await decode(entries.get("1.png")!)).width, 16, name);
  }
  const { status, stderr } = await runCommand("-i b.epub -o b.png", { cwd });
  assert.deepEqual([status, /must end in \.epub/.test(stderr)], [2, true]);
});

test("RAR and 7z are refused by name, and nothing is written", async () => {
  const cwd = folderWith({ "a.cbz": rar, "b.7z": sevenZip });
  for (const [paths, message] of [
    ["a.cbz -o c.cbz", /a\.cbz: .*RAR archive/],
    ["b.7z -o c.png", /b\.7z: .*7z archive/],
  ] as const) {
    const { status, stderr } = await runCommand(`-m nearest -i ${paths}`, { cwd });
    assert.match(stderr, message);
    assert.deepEqual([status, filesUnder(cwd)], [1, ["a.cbz", "b.7z"]]);
  }
});

test("each archive in a folder is named as skipped", async () => {
  const archives = { "in/a.cbz": zip, "in/b.epub": epub, "in/c.rar": rar, "in/d": sevenZip };
  const cwd = folderWith({ ...archives, "in/e.png": png });
  const { stderr } = await runCommand("-i in -o out -m nearest", { cwd });
  assert.deepEqual(stderr.match(/^.*(?=: skipped, as it is an archive)/gm), Object.keys(archives));
});

const slow = zipOf([["1.png", await encodePng(pattern(1500, 1500))]]);
for (const [signal, expectedStatus] of [
  ["SIGHUP", 129],
  ["SIGINT", 130],
  ["SIGQUIT", 131],
  ["SIGUSR2", process.platform === "darwin" ? 159 : 140],
] as const) {
  test(`${signal}, sent twice while an archive is written, leaves no partial file`, async () => {
    const cwd = folderWith({ "a.cbz": slow });
    mkdirSync(join(cwd, "out"));
    const { child, ended } = startCommand("-i a.cbz -o out -m lite -j 1", { cwd });
    while (child.exitCode === null && readdirSync(join(cwd, "out")).length === 0) await setTimeout(10);
    child.kill(signal);
    child.kill(signal);
    assert.deepEqual([(await ended).status, filesUnder(cwd, "out")], [expectedStatus, []]);
  });
}
