// Paths, names and streams as they really come.
import assert from "node:assert/strict";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import sharp from "sharp";
import { apng } from "../support/animations.ts";
import { runCommand } from "../support/command.ts";
import { filesUnder, folderWith } from "../support/folders.ts";
import { concat, littleEndian } from "../support/picture-files.ts";
import { decode, encodePng, pattern, toSharp } from "../support/pictures.ts";
import { readIndexed } from "../support/pillow-palette.ts";

const png = await encodePng(pattern(8, 6));
const shell = (script: string) => ["sh", "-c", script, "sh"];

test("no spelling of a path overwrites an input", async () => {
  const cwd = folderWith({ "in/a.png": png, "deep/er/b.txt": "" });
  symlinkSync("../../in", join(cwd, "deep/er/link"));
  symlinkSync("in/a.png", join(cwd, "alias.png"));
  for (const output of [
    "new/../in/a.png",
    "new/er/../../in/",
    "deep/er/link/../in/",
    "deep/er/link/a.png",
    "alias.png",
  ]) {
    const { status, stderr } = await runCommand(`-i in/a.png -o ${output} -m nearest`, { cwd });
    assert.equal(status, 2, output);
    assert.match(stderr, /would overwrite/);
  }
  const redirected = await runCommand("-i - -o in/a.png -m nearest", {
    cwd,
    wrapper: shell('"$@" < in/a.png'),
  });
  assert.equal(redirected.status, 2);
  assert.ok(readFileSync(join(cwd, "in/a.png")).equals(png));
});

test("names that are not UTF-8 keep their bytes, in a folder and as arguments", async () => {
  const cwd = folderWith({});
  const [folder, name] = ["\x8a\xaa", "\x95\x5c\x8e\x86.png"];
  mkdirSync(concat(`${cwd}/in/${folder}`), { recursive: true });
  writeFileSync(concat(`${cwd}/in/${folder}/${name}`), png);
  assert.equal((await runCommand("-i in -o out -m nearest", { cwd })).status, 0);
  assert.equal((await decode(readFileSync(concat(`${cwd}/out/${folder}/${name}`)))).width, 16);
  assert.equal(
    (await runCommand("-o named/ -m nearest", { cwd, wrapper: shell('"$@" -i in/*/*') })).status,
    0,
  );
  assert.deepEqual(readdirSync(join(cwd, "named"), "latin1"), [name]);
});

test("a file over 1 GB is refused from its size", async () => {
  const cwd = folderWith({ "a.png": png });
  truncateSync(join(cwd, "a.png"), 1_000_000_001);
  const NODE_OPTIONS =
    "--import=data:text/javascript,process.on('exit',()=>console.log(process.resourceUsage().maxRSS))";
  const { status, stderr, stdout } = await runCommand("-i a.png -o b.png", { cwd, env: { NODE_OPTIONS } });
  assert.equal(status, 1);
  assert.match(stderr, /a\.png: .*limit of 1000000000 bytes/);
  assert.ok(Number.parseInt(`${stdout}`, 10) < 500_000, `${stdout} KB`);
});

test("a picture of a kind that is not read fails in a folder, by its name", async () => {
  const cwd = folderWith({
    "in/a.dds": "DDS |",
    "in/b": concat("\x0a\x05\x01\x08"),
    "in/c.ico": concat("\0\0\x01\0"),
    "in/d.pdf": "%PDF-1.7",
    "in/e.png": png,
  });
  const { status, stderr } = await runCommand("-i in -o out -m nearest", { cwd });
  assert.equal(status, 1);
  assert.match(
    stderr,
    /a\.dds: DDS is not.*in\/b: PCX is not.*c\.ico: ICO is not.*d\.pdf: skipped.*1 upscaled, 1 skipped, 3 failed/s,
  );
});

test("of several pictures in a pipe the first is written, and the run fails with a word", async () => {
  const said = async (stdin: Buffer) => {
    const { status, stderr, stdout } = await runCommand("-i - -o - -m nearest", { stdin });
    return [status, /Several pictures/.test(stderr), (await decode(stdout)).width];
  };
  const files = await Promise.all(
    (["jpeg", "png", "gif", "webp", "tiff", "avif"] as const).map((format) =>
      toSharp(pattern(8, 6)).toFormat(format).toBuffer(),
    ),
  );
  // A phone's photo, whose index counts a second image.
  const index = concat(
    "MPF\0II*\0",
    littleEndian(4, 8),
    littleEndian(2, 1, 0xb001, 4),
    littleEndian(4, 1, 2, 0),
  );
  const jpeg = files[0]!;
  const photo = concat("\xff\xd8\xff\xe2\0", [index.length + 2], index, jpeg.subarray(2), jpeg);
  for (const file of [...files, photo]) {
    assert.deepEqual(await Promise.all([said(file), said(concat(file, file))]), [
      [0, false, 16],
      [1, true, 16],
    ]);
  }
  assert.deepEqual(await said(concat(png, "\n", files[5]!)), [1, true, 16]);
});

test("control and direction characters reach the terminal escaped", async () => {
  const name = "\x1b[2J\u009b\u202egnp.png";
  const cwd = folderWith({ [name]: png });
  const json = await runCommand(["-i", name, "-o", "out/", "--json", "-v", "-m", "nearest"], { cwd });
  assert.equal(json.records()[0].input, name);
  for (const { stdout, stderr } of [json, await runCommand([`--${name}`]), await runCommand(["-s", name])]) {
    assert.doesNotMatch(`${stdout}${stderr}`.replaceAll("\n", ""), /[\p{Cc}\p{Bidi_Control}]/u);
    assert.match(stderr, /\\u001b\[2J\\u009b\\u202e/);
  }
});

test("a read-only folder is called that", {
  skip: !existsSync("/proc/self") && "unsupported: no /proc",
}, async () => {
  const { status, stderr } = await runCommand("-i a.png -o /proc/new/b.png -m nearest", {
    cwd: folderWith({ "a.png": png }),
  });
  assert.equal(status, 1);
  assert.match(stderr, /cannot be written: the folder \/proc\/new is read-only/);
});

test("a .param with too many layers names the limit", async () => {
  const cwd = folderWith({ "a.png": png, "m.param": "7767517\n30000 30000\n", "m.bin": "" });
  assert.match(
    (await runCommand("-i a.png -o b.png -m m.param", { cwd })).stderr,
    /too many layers: the limit is 20000/,
  );
});

test("with -f same, a folder of mixed files keeps its names and types", async () => {
  const image = () => toSharp(pattern(8, 6));
  const cwd = folderWith({
    "in/a.JPEG": await image().jpeg().toBuffer(),
    "in/a.png": apng([pattern(8, 6), pattern(8, 6)]),
    "in/a.tga": concat([0, 0, 3], Buffer.alloc(9), littleEndian(2, 1, 1), [8, 0, 99]),
    "in/b.gif": await image().gif().toBuffer(),
    "in/c.tif": await image().tiff().toBuffer(),
  });
  const { status, records } = await runCommand(
    "-i in -o out -f same --frames all --dpi 300 --metadata keep -m nearest --json",
    { cwd },
  );
  assert.deepEqual([status, records().map(({ frames }) => frames)], [0, [1, 2, 1, 1, 1]]);
  const kindOf = async (path: string) =>
    path.endsWith(".tga")
      ? (await readIndexed(new Blob([readFileSync(path)]))).format
      : (await sharp(path).metadata()).format;
  const kinds = filesUnder(cwd, "out").map(async (name) => `${name} ${await kindOf(join(cwd, "out", name))}`);
  assert.deepEqual(await Promise.all(kinds), [
    "a.JPEG jpeg",
    "a.png png",
    "a.tga TGA",
    "b.gif gif",
    "c.tif tiff",
  ]);
});
