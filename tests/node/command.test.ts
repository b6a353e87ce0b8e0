import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { constants, linkSync, lstatSync, openSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import sharp from "sharp";
import { version } from "../../package.json";
import { runCommand } from "../support/command.ts";
import { root, skipUnless, testData, testModel } from "../support/data.ts";
import { filesUnder, folderWith } from "../support/folders.ts";
import { decode, draw, encodePng, maxDifference, pattern, pixelAt } from "../support/pictures.ts";

const source = pattern(12, 8);
const png = await encodePng(source);
const doubled = draw(24, 16, (x, y) => pixelAt(source, x >> 1, y >> 1));
const withPicture = () => folderWith({ "a.png": png });
const reference = testData("reference");

test("--version, and --help with every flag that the manual lists", async () => {
  assert.equal(`${(await runCommand("--version")).stdout}`, `${version}\n`);
  const flagsIn = (text: string) => text.match(/(?<=[ `])--?[a-z][a-z-]*/g)?.sort();
  const help = `${(await runCommand("--help")).stdout}`.match(/^ {2}-.*?(?= {2})/gm)!.join("\n");
  const manual = readFileSync(join(root, "docs/command.md"), "utf8")
    .split("## Options")[1]!
    .split("\n## ")[0]!;
  assert.deepEqual(flagsIn(help), flagsIn(manual.match(/^\| `-.*?` \|/gm)!.join("\n")));
});

test("with no models at hand it uses lite, says so, and --json gives the result", async () => {
  const cwd = withPicture();
  const { status, stderr, records } = await runCommand("-i a.png -o new/b.png -j 2 -v --json", { cwd });
  assert.equal(status, 0, stderr);
  const [{ input, output, width, height, model, threads, notices, timings, blob }] = records();
  assert.deepEqual([input, output, width, height], ["a.png", "new/b.png", 24, 16]);
  assert.deepEqual([model, threads, typeof timings.total, blob], ["lite", 2, "number", undefined]);
  assert.ok(stderr.includes(notices[0].message));
  assert.match(stderr, /a.png -> new\/b.png done/);
  assert.equal((await decode(join(cwd, "new/b.png"))).width, 24);
});

test("the long flags reach the library", async () => {
  const cwd = folderWith({ "a.png": await encodePng(draw(12, 8, (x, y) => [x * 20, y * 30, 0, 128])) });
  const flags = "--model lite --noise 2 --width 36 --height 99 --region 2,2,6,4 --alpha drop --edges wrap";
  const more = "--tta 2 --tile 32 --backend engine --format webp --quality 100 --threads 1 --json";
  const { records, stderr } = await runCommand(`--input a.png --output out/ ${flags} ${more}`, { cwd });
  assert.deepEqual([records()[0].noise, records()[0].threads], [2, 1], stderr);
  const { format, width, height, hasAlpha } = await sharp(join(cwd, "out/a.webp")).metadata();
  assert.deepEqual([format, width, height, hasAlpha], ["webp", 18, 12, false]);
});

test("-x is --tta 8", async () => {
  const run = async (flag: string) => (await runCommand(`-i - -o - ${flag}`, { stdin: png })).stdout;
  const short = await run("-x");
  assert.deepEqual(short, await run("--tta 8"));
  assert.notDeepEqual(short, await run("--tta 1"));
});

test("standard input to standard output, with JSON out of the way", async () => {
  const { stdout, stderr } = await runCommand("-i - -o - -m nearest --json", { stdin: png });
  assert.deepEqual(await decode(stdout), doubled);
  assert.equal(JSON.parse(stderr).width, 24);
});

test("the output's extension outranks -f", async () => {
  const cwd = withPicture();
  await runCommand("-i a.png -o b.JPG -f webp -m nearest", { cwd });
  assert.equal((await sharp(join(cwd, "b.JPG")).metadata()).format, "jpeg");
});

test("a pipe or a link as the output is written through, not replaced", async () => {
  const cwd = folderWith({ "a.png": png, "target.png": "old" });
  execFileSync("mkfifo", [join(cwd, "pipe")]);
  symlinkSync("target.png", join(cwd, "link.png"));
  const pipe = openSync(join(cwd, "pipe"), constants.O_RDONLY | constants.O_NONBLOCK);
  for (const output of ["pipe", "link.png"]) await runCommand(`-i a.png -o ${output} -m nearest`, { cwd });
  const piped = readFileSync(pipe);
  assert.deepEqual([await decode(piped), await decode(join(cwd, "target.png"))], [doubled, doubled]);
  assert.ok(lstatSync(join(cwd, "link.png")).isSymbolicLink());
});

const cunet = testModel("waifu2x/models-cunet");
test("waifu2x-ncnn-vulkan's command line gives its picture", {
  skip: skipUnless(cunet, reference),
}, async () => {
  const expected = await decode(join(reference.path, "waifu2x/models-cunet/noise1_scale2.0x_model.png"));
  const cwd = folderWith({ "in.png": readFileSync(join(reference.path, "input.png")) });
  const flags = "-i in.png -o out.png -n 1 -s 2 -t 0 -g -1 -j 1:2:2 -f png -v --json -m".split(" ");
  // By the folder's name alone, and from that program's own folder with nothing installed.
  for (const [model, env] of [
    ["models-cunet", process.env],
    [`${cunet.path}/`, {}],
  ] as const) {
    const { status, stderr, records } = await runCommand([...flags, model], { cwd, env });
    assert.deepEqual([status, records()[0].model, records()[0].threads], [0, "cunet", 2], stderr);
    assert.ok(maxDifference(await decode(join(cwd, "out.png")), expected) <= 1);
  }
});

test("a user's own ONNX file, by its path", async () => {
  const run = (model: string) => runCommand(["-i", "-", "-o", "-", "-n", "-1", "-m", model], { stdin: png });
  const own = await run(join(root, "models/lite/scale2x.onnx"));
  assert.deepEqual(await decode(own.stdout), await decode((await run("lite")).stdout));
});

const ownNcnn = testModel("custom/realesr-animevideov3-x4.param");
test("a user's own ncnn pair, by its path", { skip: ownNcnn.skip }, async () => {
  const { stdout } = await runCommand(["-i", "-", "-o", "-", "-s", "4", "-m", ownNcnn.path], { stdin: png });
  assert.equal((await decode(stdout)).width, 48);
});

test("an output through folders that do not exist yet never replaces the input", async () => {
  const cwd = folderWith({ "v.png": png, "deep/er/other.png": png });
  symlinkSync("deep/er", join(cwd, "down"));
  symlinkSync("v.png", join(cwd, "link.png"));
  for (const output of [
    "nodir/../v.png",
    "no/dir/../../v.png",
    "nodir/../link.png",
    "nodir/../down/../../v.png",
    `${cwd}/nodir/.././v.png`,
    "nodir/../",
  ]) {
    const { status, stderr } = await runCommand(["-i", "v.png", "-o", output, "-m", "nearest"], { cwd });
    assert.match(stderr, /would overwrite the input v.png/, output);
    assert.equal(status, 2);
  }
  assert.equal((await runCommand("-i v.png -o nodir/../w.png -m nearest", { cwd })).status, 0);
  assert.deepEqual(await decode(join(cwd, "w.png")), doubled);
  assert.ok(readFileSync(join(cwd, "v.png")).equals(png));
});

test("a wrong command line is explained, and writes nothing", async () => {
  const cwd = folderWith({ "a.png": png, "in/b.png": png, "bad.onnx": "nonsense" });
  linkSync(join(cwd, "a.png"), join(cwd, "same.png"));
  const before = filesUnder(cwd);
  for (const [args, expectedStatus, message] of [
    ["-i a.png", 2, /Both -i and -o/],
    ["-i a.png -o b.png --sclae 2", 2, /unknown option '--sclae'/],
    ["-i a.png -o b.png -s big", 2, /--scale.*must be a number/],
    ["-i a.png -o b.bmp", 2, /b.bmp must end in/],
    ["-i a.png -o b.png -m cuent", 2, /"cuent" is not a model/],
    ["-i a.png -o b.png -m absent.param", 2, /model cannot be read.*absent.param/],
    ["-i in -o a.png", 2, /output must be a folder/],
    ["-i a.png -o ./a.png", 2, /would overwrite the input a.png/],
    ["-i a.png -o same.png", 2, /would overwrite the input a.png/],
    ["-i in -o in", 2, /would overwrite the input in\/b.png/],
    ["-i absent.png -o b.png", 1, /no such file.*absent.png/],
    ["-i a.png -o a.png/b.png", 1, /a.png\/b.png cannot be written/],
    ["-i a.png -o b.png -s 99", 1, /scale/],
    ["-i a.png -o b.png -m bad.onnx", 1, /bad.onnx/],
  ] as const) {
    const { status, stderr } = await runCommand(args, { cwd });
    assert.match(stderr, message);
    assert.equal(status, expectedStatus, args);
  }
  assert.deepEqual(filesUnder(cwd), before);
  assert.ok(readFileSync(join(cwd, "a.png")).equals(png));
});
