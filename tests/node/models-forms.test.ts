// Users' models that take or give something other than RGB from 0 to 1.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import type { UpscaleOptions } from "kakudai";
import { runCommand } from "../support/command.ts";
import { skipUnless, testData, testModel } from "../support/data.ts";
import { folderWith } from "../support/folders.ts";
import { assertWithin, enlarged, upscalePixels } from "../support/model-jobs.ts";
import { type OnnxBuilder, onnxFile } from "../support/onnx-builder.ts";
import { decode, draw, encodePng, pattern, pixelAt, psnr } from "../support/pictures.ts";
import { sharedUpscaler } from "../support/upscaler.ts";
import { keepFromEngine, userNetwork } from "../support/user-networks.ts";

const upscaler = await sharedUpscaler();
const picture = pattern(37, 22);
const greyPicture = draw(37, 22, (x, y) => new Array(3).fill(pixelAt(picture, x, y)[0]));
const run = (options: UpscaleOptions, source = picture) => upscalePixels(upscaler, source, options);
const codesOf = ({ notices }: { notices: { code: string }[] }) => notices.map(({ code }) => code);

for (const name of ["channels-last", "four-channels", "gives-0-to-255", "grey-open-channel-count"]) {
  const file = testData(`samples/reported/${name}.onnx`);
  test(`${name}.onnx repeats every pixel`, file, async () => {
    const source = name.startsWith("grey") ? greyPicture : picture;
    for (const backend of ["auto", "ort-wasm"] as const) {
      const result = await run({ model: { onnx: readFileSync(file.path) }, backend, tile: 16 }, source);
      assertWithin(0, result.pixels, enlarged(source, 2));
      assert.deepEqual(codesOf(result), []);
    }
  });
}

type Build = (net: OnnxBuilder, input: string) => string;
const times = (net: OnnxBuilder, value: string, factor: number) =>
  net.op("Mul", [value, net.reals([factor], [])]);
/** Loses all that is below a thousandth of white, if white is 255, and otherwise nearly everything. */
const needing255: Build = (net, input) =>
  net.op("Add", [
    net.op("Relu", [net.op("Sub", [net.enlarge(input, 2), net.reals([0.75], [])])]),
    net.reals([0.75], []),
  ]);
/** Lowers the first channel that it is given by 8 levels. */
const tinting: Build = (net, input) =>
  net.op("Sub", [net.enlarge(input, 2), net.reals([8 / 255, 0, 0], [1, 3, 1, 1])]);
const tinted = (channel: number) =>
  enlarged(
    draw(37, 22, (x, y) =>
      pixelAt(picture, x, y).map((value, index) => Math.max(0, value - (index === channel ? 8 : 0))),
    ),
    2,
  );

for (const backend of ["engine", "ort-wasm"]) {
  const model = (build: Build) => ({
    onnx: onnxFile((net, input) =>
      backend === "engine" ? build(net, input) : keepFromEngine(net, build(net, input)),
    ),
  });

  test(`on ${backend}, the ranges of a model's input and output are found`, async () => {
    const builds: Build[] = [
      (net, input) => times(net, net.enlarge(input, 2), 255),
      (net, input) => times(net, net.enlarge(input, 2), 1 / 255),
      needing255,
    ];
    for (const build of builds) {
      const result = await run({ model: model(build) });
      assertWithin(1, result.pixels, enlarged(picture, 2));
      assert.deepEqual([result.backend, codesOf(result)], [backend, []]);
    }
  });

  test(`on ${backend}, a stated range and order are followed`, async () => {
    assertWithin(0, (await run({ model: model(tinting) })).pixels, tinted(0));
    assertWithin(0, (await run({ model: { ...model(tinting), order: "bgr" } })).pixels, tinted(2));
    assertWithin(0, (await run({ model: { ...model(tinting), range: 255 } })).pixels, enlarged(picture, 2));
  });

  test(`on ${backend}, a model that gives only the detail gets its input added`, async () => {
    const detail: Build = (net, input) => times(net, net.enlarge(input, 2), -0.1);
    const expected = draw(37, 22, (x, y) => pixelAt(picture, x, y).map((value) => Math.round(0.9 * value)));
    assertWithin(1, (await run({ model: model(detail) })).pixels, enlarged(expected, 2));
  });

  test(`on ${backend}, a model whose result is unlike its input gets a notice in every job`, async () => {
    const negative: Build = (net, input) => net.op("Sub", [net.reals([1], []), net.enlarge(input, 2)]);
    const black: Build = (net, input) => times(net, net.enlarge(input, 2), 0);
    for (const build of [negative, negative, black]) {
      const { notices } = await run({ model: { ...model(build), name: "odd.onnx" } });
      assert.deepEqual(codesOf({ notices }), ["odd-model"]);
      assert.match(notices[0]!.message, /odd\.onnx.*does not resemble/);
    }
  });
}

const cugan = testModel("realcugan/models-se/up4x-conservative.param");

test("Real-CUGAN 4× given as files is the catalogue's, away from the borders", cugan, async () => {
  const model = { param: readFileSync(cugan.path), bin: readFileSync(cugan.path.replace(/param$/, "bin")) };
  const framed = draw(60, 60, (x, y) =>
    Math.min(x, y) < 22 || Math.max(x, y) > 37 ? [90, 140, 200] : pixelAt(picture, x - 22, y - 22),
  );
  const own = await run({ model, scale: 4 }, framed);
  assert.deepEqual(codesOf(own), []);
  assertWithin(1, own.pixels, (await run({ model: "cugan", scale: 4, noise: -1 }, framed)).pixels);
});

const janai = testData("samples/models/2x_AnimeJaNai_HD_V3.1_Performance.onnx");
const input = testData("reference/input.png");

test("AnimeJaNai V3.1 runs on the engine, and enlarges", { skip: skipUnless(janai, input) }, async () => {
  const source = await decode(input.path);
  const model = { onnx: readFileSync(janai.path) };
  const result = await run({ model }, source);
  assert.deepEqual([result.backend, result.engineRefusal, codesOf(result)], ["engine", undefined, []]);
  assert.ok(psnr(result.pixels, enlarged(source, 2)) > 22);
  assertWithin(1, (await run({ model, backend: "ort-wasm", tile: 40 }, source)).pixels, result.pixels);
});

test("the command takes a range and an order, and names the operator that the engine lacks", async () => {
  const cwd = folderWith({
    "a.png": await encodePng(picture),
    "tint.onnx": onnxFile(tinting),
    "foreign.onnx": userNetwork({ foreign: true }).onnx,
  });
  await runCommand("-i a.png -o b.png -m tint.onnx --model-order bgr --model-range 1", { cwd });
  assertWithin(0, await decode(`${cwd}/b.png`), tinted(2));
  assert.match(
    (await runCommand("-i a.png -o b.png -m foreign.onnx -v", { cwd })).stderr,
    /ONNX Runtime.*Max/,
  );
  assert.equal((await runCommand("-i a.png -o c.png -m lite --model-range 255", { cwd })).status, 2);
  assert.match(
    (await runCommand("-i a.png -o c.png -m tint.onnx --model-range 7", { cwd })).stderr,
    /range of 1 or 255/,
  );
});
