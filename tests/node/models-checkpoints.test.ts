// Each expected picture is spandrel's result in one piece. tests/cpp/checkpoint_test.cpp has the containers.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import type { UpscaleOptions } from "kakudai";
import { checkpoints, compactCheckpoint, safetensorsFile } from "../support/checkpoints.ts";
import { runCommand } from "../support/command.ts";
import { folderWith } from "../support/folders.ts";
import { useLavapipe } from "../support/lavapipe.ts";
import { assertWithin, enlarged, upscalePixels } from "../support/model-jobs.ts";
import { crop, decode, draw, encodePng, type Pixels, pattern, pixelAt } from "../support/pictures.ts";
import { sharedUpscaler } from "../support/upscaler.ts";

const gpu = await useLavapipe();
process.env.XDG_CACHE_HOME = folderWith({});
const upscaler = await sharedUpscaler();
const { skip } = checkpoints;
const read = (file: string) => readFileSync(join(checkpoints.path, file));

const FAMILIES: Record<string, string[]> = {
  ESRGAN: [
    "esrgan-1x-legacy.pth",
    "esrgan-2x-grey.safetensors",
    "esrgan-2x-unshuffle.pth",
    "esrgan-4x-legacy.pth",
    "esrgan-4x-trunk.pth",
  ],
  Compact: ["compact-1x.safetensors", "compact-2x.pth"],
  SPAN: ["span-2x.pth", "span-4x-no-norm.safetensors"],
  RealPLKSR: ["realplksr-2x-dysample.safetensors", "realplksr-4x.pth"],
  RCAN: ["rcan-2x.safetensors"],
  MoSR: ["mosr-2x.pth"],
  HAT: ["hat-2x.safetensors"],
  SwinIR: ["swinir-2x-light.pth", "swinir-4x-real.pth"],
  DAT: ["dat-2x.pth"],
  OmniSR: ["omnisr-2x.pth"],
};

/** A software GPU takes long over these, so the other back ends get them only where variations are asked for. */
const SAME_LAYERS_AS_OTHERS = /legacy|trunk|-4x/;

for (const [family, files] of Object.entries(FAMILIES)) {
  for (const file of files) {
    const scale = Number(/-(\d)x/.exec(file)![1]);
    const assertAsSpandrel = async (options: UpscaleOptions, levels = 1) => {
      const input = read(file.includes("grey") ? "input-grey.png" : "input.png");
      const result = await upscaler.upscale(input, { model: { checkpoint: read(file) }, scale, ...options });
      assert.deepEqual(
        [result.architecture, result.modelScale, result.backend, result.notices],
        [family, scale, options.backend, []],
      );
      assertWithin(
        levels,
        await decode(result.blob),
        await decode(read(file.replace(/\w+$/, "expected.png"))),
      );
    };

    test(`${file} gives spandrel's picture on the engine`, { skip }, () =>
      assertAsSpandrel({ backend: "engine" }),
    );

    // A blended tile of HAT or DAT has just one window of context. OmniSR has its own test.
    if (family !== "OmniSR") {
      test(`${file} shows no seam between small tiles`, { skip }, () =>
        assertAsSpandrel({ backend: "engine", tile: 40 }, { HAT: 2, DAT: 4 }[family] ?? 1),
      );
    }

    if (SAME_LAYERS_AS_OTHERS.test(file) && !process.env.KAKUDAI_VARIATIONS) continue;
    test(`${file} gives it on ONNX Runtime`, { skip }, () => assertAsSpandrel({ backend: "ort-wasm" }));
    test(`${file} gives it on the GPU`, { skip: skip || gpu.skip }, () =>
      assertAsSpandrel({ backend: "webgpu" }),
    );
  }
}

test("OmniSR, whose pixels depend on the whole tile, has no step where tiles meet", { skip }, async () => {
  const model = { checkpoint: read("omnisr-2x.pth") };
  const tiled = await decode((await upscaler.upscale(read("input.png"), { model, tile: 40 })).blob);
  const whole = await decode(read("omnisr-2x.expected.png"));
  const stepAt = (pixels: Pixels, x: number) => {
    const [left, right] = [x - 2, x].map((start) => crop(pixels, start, 0, 2, pixels.height).data);
    return left!.reduce((sum, value, at) => sum + Math.abs(value - right![at]!), 0) / left!.length;
  };
  for (const x of [48, 80, 96, 128])
    assert.ok(
      stepAt(tiled, x) < 1.25 * stepAt(whole, x),
      `${stepAt(tiled, x)} against ${stepAt(whole, x)} at ${x}`,
    );
});

test("DAT and OmniSR take tiny pictures, turned tiles and repeating edges", { skip }, async () => {
  for (const file of ["dat-2x.pth", "omnisr-2x.pth"]) {
    const model = { checkpoint: new Blob([read(file)]) };
    for (const [picture, options] of [
      [pattern(3, 5), {}],
      [pattern(9, 35), { tta: 8 }],
      [pattern(33, 7), { edges: "wrap-x" }],
    ] as const) {
      const on = async (backend: "engine" | "ort-wasm") =>
        (await upscalePixels(upscaler, picture, { model, backend, ...options })).pixels;
      assertWithin(1, await on("engine"), await on("ort-wasm"));
    }
  }
});

test("Real-ESRGAN 2× mirrors a picture of odd sides up to a multiple of 4", { skip }, async () => {
  const model = { checkpoint: read("esrgan-2x-unshuffle.pth") };
  const odd = pattern(21, 18);
  const mirror = (place: number, length: number) => Math.min(place, 2 * (length - 1) - place);
  const padded = draw(24, 20, (x, y) => pixelAt(odd, mirror(x, 21), mirror(y, 18)));
  const { pixels } = await upscalePixels(upscaler, padded, { model });
  assertWithin(1, (await upscalePixels(upscaler, odd, { model })).pixels, crop(pixels, 0, 0, 42, 36));
});

test("a picture too large for exact gates shows no seams either, however thin it is", { skip }, async () => {
  const model = { checkpoint: read("rcan-2x.safetensors") };
  const thin = pattern(1900, 20);
  const { pixels } = await upscalePixels(upscaler, thin, { model });
  assertWithin(1, (await upscalePixels(upscaler, thin, { model, tile: 200 })).pixels, pixels);
});

test("any other family is refused with the list of those that run", { skip }, async () => {
  const name = "other/dncnn_25.pth";
  await assert.rejects(upscaler.upscale(read("input.png"), { model: { checkpoint: read(name), name } }), {
    code: "unsupported-model",
    message: RegExp(`^${name}: .*${Object.keys(FAMILIES).join("(,| and) ")}.*ONNX`),
  });
});

const picture = pattern(75, 53);
const run = (options: UpscaleOptions) => upscalePixels(upscaler, picture, options);

/** What `compactCheckpoint` gives at 2×, if it takes this channel for red. */
function withShareOf(channel: number, share: number) {
  const added = (x: number, y: number) =>
    x < 2 || y < 2 ? 0 : share * pixelAt(picture, x - 2, y - 2)[channel]!;
  const clamp = (level: number) => Math.min(Math.max(Math.round(level), 0), 255);
  return enlarged(
    draw(75, 53, (x, y) => pixelAt(picture, x, y).map((level) => clamp(level + added(x, y)))),
    2,
  );
}

test("layers see zeros beyond the picture, at any tile size and on each device", async () => {
  const model = { checkpoint: compactCheckpoint(2, 0.2) };
  for (const backend of ["engine", "ort-wasm", "webgpu"] as const) {
    for (const tile of ["auto", 24] as const)
      assertWithin(1, (await run({ model, backend, tile })).pixels, withShareOf(0, 0.2));
  }
});

test("a model that changes the colours is run as it is, unless its order is stated", async () => {
  const checkpoint = compactCheckpoint(2, -1);
  const { pixels, notices } = await run({ model: { checkpoint } });
  assert.deepEqual(notices, []);
  assertWithin(1, pixels, withShareOf(0, -1));
  assertWithin(1, (await run({ model: { checkpoint, order: "bgr" } })).pixels, withShareOf(2, -1));
});

test("a model tells its family and its scale before any job", async () => {
  const { multiplyAdds, ...facts } = await upscaler.inspectModel({ checkpoint: compactCheckpoint(3, 0) });
  assert.deepEqual(facts, { architecture: "Compact", scale: 3 });
  const ofConvolutions = 27 + 9 * 27;
  assert.ok(multiplyAdds >= ofConvolutions && multiplyAdds < 1.5 * ofConvolutions);
  await assert.rejects(upscaler.inspectModel({} as never), { code: "bad-option" });
});

const sound = compactCheckpoint(2, 0);
const refusals: Record<string, [checkpoint: Uint8Array, code: string, reason: RegExp]> = {
  "is empty": [new Uint8Array(), "bad-model", /neither a PyTorch nor a safetensors file/],
  "is a web page": [Buffer.from("<!doctype html><p>Not found"), "bad-model", /Download it again/],
  "is cut short": [sound.slice(0, -4), "bad-model", /cut short/],
  "has a NaN": [compactCheckpoint(2, Number.NaN), "bad-model", /not numbers/],
  "has no tensors": [safetensorsFile({}), "unsupported-model", /ESRGAN.*ONNX/],
};

for (const [fault, [checkpoint, code, reason]] of Object.entries(refusals)) {
  test(`a checkpoint that ${fault} is refused with its name, and the next job works`, async () => {
    const message = RegExp(`^mine.pth: .*${reason.source}`);
    await assert.rejects(run({ model: { checkpoint, name: "mine.pth" } }), { code, message });
    assertWithin(0, (await run({ model: { checkpoint: sound } })).pixels, enlarged(picture, 2));
  });
}

test("the command takes each ending, whatever the container, and -v names the family", async () => {
  const models = ["a.pth", "b.PT", "c.ckpt", "d.safetensors"];
  const files = Object.fromEntries(models.map((name) => [name, compactCheckpoint(4, 0)]));
  const cwd = folderWith({ ...files, "in.png": await encodePng(picture) });
  for (const name of models) {
    const { status, stderr } = await runCommand(`-i in.png -o ${name}.png -m ${name} -s 4 -v`, { cwd });
    assert.equal(status, 0, stderr);
    assert.ok(stderr.includes(`${name} (Compact 4×)`), stderr);
    assertWithin(0, await decode(join(cwd, `${name}.png`)), enlarged(picture, 4));
  }
});
