import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { downloadZip } from "client-zip";
import { externalFiles, isIntact } from "../../web/lib/node/models-folder.ts";
import { runCommand } from "../support/command.ts";
import { skipUnless, testData, testModel } from "../support/data.ts";
import { filesUnder, folderWith } from "../support/folders.ts";
import { listen, unusedAddress } from "../support/loopback.ts";
import { encodePng, pattern } from "../support/pictures.ts";
import { scratchFolder } from "../support/scratch.ts";

const weights = testModel("");
const skip = skipUnless(testModel("waifu2x"), testModel("realcugan"), testModel("realesrgan"));
const PHOTO = "waifu2x/models-upconv_7_photo";
const photoFiles = [`${PHOTO}/noise1_scale2.0x_model.bin`, `${PHOTO}/noise1_scale2.0x_model.param`];
const mirrorWeights = () =>
  listen((request, response) => response.end(readFileSync(join(weights.path, String(request.url)))));

test("the catalogue has the digest and size of all 37 published ncnn networks", { skip }, () => {
  const pinned = externalFiles.filter((file) => !file.isReplaceable);
  assert.equal(pinned.length, 2 * 37);
  for (const file of pinned) {
    const content = readFileSync(join(weights.path, file.path));
    assert.ok(isIntact(file, content) && content.length === file.bytes, file.path);
    assert.match(String(file.url), /^https:.*\/([0-9a-f]{40}|releases\/download\/v[\d.]+)\//);
  }
});

test("get fetches what is missing or damaged, and list shows it", { skip }, async (t) => {
  const mirror = await mirrorWeights();
  t.after(mirror.stop);
  const env = { KAKUDAI_MODELS: scratchFolder(), KAKUDAI_MIRROR: mirror.url };
  assert.equal((await runCommand("models get upconv7-photo -n 1", { env })).status, 0);
  assert.deepEqual(filesUnder(env.KAKUDAI_MODELS), photoFiles);

  writeFileSync(join(env.KAKUDAI_MODELS, photoFiles[0]!), "damaged");
  assert.equal((await runCommand("models get upconv7-photo -n 1", { env })).status, 0);
  assert.deepEqual(mirror.requests.slice(2), [`/${photoFiles[0]}`]);
  const { stdout } = await runCommand("models list", { env });
  assert.match(`${stdout}`, /^cunet +not installed.*^upconv7-photo +1 of 5 networks +waifu2x by nagadomi/ms);
});

test("a job downloads the one network that it needs", { skip }, async (t) => {
  const mirror = await mirrorWeights();
  t.after(mirror.stop);
  const cwd = folderWith({ "a.png": await encodePng(pattern(8, 8)) });
  const env = { KAKUDAI_MODELS: "", XDG_CACHE_HOME: cwd, KAKUDAI_MIRROR: mirror.url };
  const { status, stderr } = await runCommand("-i a.png -o b.png -m upconv7-photo -n 1", { cwd, env });
  assert.equal(status, 0, stderr);
  assert.deepEqual(filesUnder(cwd, "kakudai/models"), photoFiles);
});

const realFiles = testData("stand-ins/real-files.tsv");

test("the catalogue has swin_unet's published digests, at their revision", realFiles, () => {
  const listed = readFileSync(realFiles.path, "utf8").split("\n");
  const pinned = externalFiles.filter((file) => file.isReplaceable && file.sha256);
  assert.equal(pinned.length, 19);
  for (const { path, sha256, bytes, url } of pinned) {
    const line = listed.find(
      (each) => each.includes(path.replace("swin_unet/", "")) && each.includes(sha256!),
    );
    assert.ok(line?.includes(`${bytes}`), path);
    assert.match(url!, /\/resolve\/333b95cc88a6a9f39abb6426ab580f0d673f1185\//);
  }
});

test("get checks a swin file that has a digest, says so where it has none, and keeps one that is there", async (t) => {
  const mirror = await listen((_, response) => response.end("weights"));
  t.after(mirror.stop);
  const env = { KAKUDAI_MODELS: scratchFolder(), KAKUDAI_MIRROR: mirror.url };
  assert.match((await runCommand("models get swin-art -s 2 -n -1", { env })).stderr, /expected SHA-256/);
  assert.match((await runCommand("models get swin-art -s 1 -n 0", { env })).stderr, /not verified/);
  assert.deepEqual(filesUnder(env.KAKUDAI_MODELS), ["swin_unet/art/noise0.onnx"]);

  env.KAKUDAI_MODELS = folderWith({ "swin_unet/art/scale2x.onnx": "my own" });
  assert.equal((await runCommand("models get swin-art -s 2 -n -1", { env })).status, 0);
  assert.equal(readFileSync(join(env.KAKUDAI_MODELS, "swin_unet/art/scale2x.onnx"), "utf8"), "my own");
});

test("a mixed noise level gets both files, and add takes Real-ESRGAN's archive", { skip }, async (t) => {
  const mirror = await mirrorWeights();
  t.after(mirror.stop);
  const env = { KAKUDAI_MODELS: scratchFolder(), KAKUDAI_MIRROR: mirror.url };
  await runCommand("models get realesr-general", { env });
  assert.equal(mirror.requests.length, 4);

  const names = ["bin", "param"].map((end) => `realesr-animevideov3-x3.${end}`);
  const entries = names.map((name) => ({
    name: `models/${name}`,
    input: readFileSync(join(weights.path, "realesrgan", name)),
  }));
  const cwd = folderWith({ "makers.zip": Buffer.from(await downloadZip(entries).arrayBuffer()) });
  assert.equal((await runCommand("models add makers.zip", { cwd, env })).status, 0);
  assert.match(
    `${(await runCommand("models list", { env })).stdout}`,
    /^realesr-general +5 of 5.*^realesr-video +1 of 3/ms,
  );
});

test("get explains a missing network, and an unknown name", async () => {
  const env = { KAKUDAI_MIRROR: await unusedAddress() };
  for (const [args, message] of [
    ["cunet", /could not be downloaded.*put that file at/],
    ["cunet -s 3", /cunet has no network for that scale/],
    ["cunet cuent", /"cuent" is not a model.*upconv7-art/],
  ] as const) {
    const { status, stderr } = await runCommand(`models get ${args}`, { env });
    assert.equal(status, 1);
    assert.match(stderr, message);
  }
});

const nunif = {
  "onnx_models/swin_unet/art/scale2x.onnx": "swin for art",
  "onnx_models/swin_unet/photo/noise1.onnx": "swin for photos",
  "onnx_models/cunet/art/scale2x.onnx": "another network",
  "onnx_models/utils/pad.onnx": "a helper",
};
const archive = Buffer.from(
  await downloadZip(Object.entries(nunif).map(([name, input]) => ({ name, input }))).arrayBuffer(),
);

test("add takes swin_unet from nunif's archive or its folder", async () => {
  const cwd = folderWith({ ...nunif, "nunif.zip": archive });
  for (const source of ["nunif.zip", ".", "onnx_models/swin_unet"]) {
    const models = scratchFolder();
    assert.equal(
      (await runCommand(`models add ${source}`, { cwd, env: { KAKUDAI_MODELS: models } })).status,
      0,
    );
    assert.deepEqual(filesUnder(models), ["swin_unet/art/scale2x.onnx", "swin_unet/photo/noise1.onnx"]);
    assert.equal(readFileSync(join(models, "swin_unet/art/scale2x.onnx"), "utf8"), "swin for art");
  }
});

test("add names what it cannot use", async () => {
  const cwd = folderWith({
    "flipped.zip": Buffer.from(archive).fill(0, archive.indexOf("for art"), archive.indexOf("for art") + 1),
    "cut.zip": archive.subarray(0, 200),
    "other/models-cunet/noise0_model.bin": "another release",
    "empty/notes.txt": "",
  });
  for (const [source, message, added] of [
    ["flipped.zip", /art\/scale2x.onnx is damaged/, ["swin_unet/photo/noise1.onnx"]],
    ["cut.zip", /cannot be added from cut.zip/, []],
    ["other", /noise0_model.bin is damaged/, []],
    ["empty", /holds no known model/, []],
  ] as const) {
    const env = { KAKUDAI_MODELS: scratchFolder() };
    const { status, stderr } = await runCommand(`models add ${source}`, { cwd, env });
    assert.deepEqual([status, filesUnder(env.KAKUDAI_MODELS)], [1, added]);
    assert.match(stderr, message);
  }
});

test("copy puts chosen models into the site, and lists them with earlier ones", { skip }, async () => {
  const cwd = folderWith({ "dist/index.html": "" });
  const env = { KAKUDAI_MODELS: scratchFolder(), KAKUDAI_MIRROR: await unusedAddress() };
  for (const args of [`add ${weights.path}`, "copy upconv7-photo -n 1", "copy cugan -s 3 -n 0"]) {
    assert.equal((await runCommand(`models ${args}`, { cwd, env })).status, 0, args);
  }
  const copied = [
    ...["bin", "param"].map((end) => `realcugan/models-se/up3x-no-denoise.${end}`),
    ...photoFiles,
  ];
  assert.deepEqual(filesUnder(cwd, "dist/models"), ["index.json", ...copied]);
  const index = JSON.parse(readFileSync(join(cwd, "dist/models/index.json"), "utf8"));
  assert.deepEqual([index.version, index.files.sort()], [1, copied]);
});
