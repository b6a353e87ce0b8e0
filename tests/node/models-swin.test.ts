// These run swin_unet's true graphs with made-up weights, not nunif's.
import assert from "node:assert/strict";
import { before, describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import type { UpscaleOptions } from "kakudai";
import { folderWith } from "../support/folders.ts";
import { assertWithin, upscalePixels } from "../support/model-jobs.ts";
import { onnxFile } from "../support/onnx-builder.ts";
import {
  crop,
  decode,
  draw,
  encodePng,
  maxDifference,
  type Pixels,
  pattern,
  pixelAt,
} from "../support/pictures.ts";
import { standIn, standIns } from "../support/stand-ins.ts";
import { sharedUpscaler, withUpscaler } from "../support/upscaler.ts";
import { userNetwork } from "../support/user-networks.ts";

const FILES = {
  "art/scale2x": { model: "swin-art", scale: 2, noise: -1 },
  "art/noise1": { model: "swin-art", scale: 1, noise: 1 },
  "photo/scale2x": { model: "swin-photo", scale: 2, noise: -1 },
  "photo/scale4x": { model: "swin-photo", scale: 4, noise: -1 },
} as const;
const art = FILES["art/scale2x"];

/** Fills a tile of swin's geometry with its mean colour. */
const tileMeans = onnxFile((net, input) => {
  const zeros = net.op("Mul", [net.enlarge(net.crop(input, 8), 2), net.reals([0], [])]);
  return net.op("Max", [zeros, net.op("GlobalAveragePool", [input])]);
});
const folder = folderWith({
  "swin_unet/art/noise2_scale2x.onnx": tileMeans,
  "swin_unet/art/noise3_scale4x.onnx": userNetwork({ scale: 2 }).onnx,
  ...Object.fromEntries(
    standIns.skip ? [] : Object.keys(FILES).map((name) => [`swin_unet/${name}.onnx`, standIn(name)]),
  ),
});
const modelsUrl = pathToFileURL(`${folder}/`);
const upscaler = await sharedUpscaler({ modelsUrl });
const run = async (picture: Pixels, options: UpscaleOptions) =>
  (await upscalePixels(upscaler, picture, options)).pixels;

describe("on the engine", standIns, () => {
  let input: Pixels;
  before(async () => {
    input = await decode(`${standIns.path}/input.png`);
  });

  for (const [name, options] of Object.entries(FILES)) {
    test(`${name} is within 1 level of native ONNX Runtime's one piece, at any tile size`, async () => {
      const expected = await decode(`${standIns.path}/swin_unet/${name}.expected.png`);
      for (const tile of ["auto", 1] as const) {
        const { backend, pixels } = await upscalePixels(upscaler, input, { ...options, tile });
        assert.equal(backend, "engine");
        assertWithin(1, pixels, expected);
      }
    });
  }

  test("beyond the network's reach, tiles and a region give the one piece, for no more work", async () => {
    const picture = pattern(290, 250);
    const issuedBy = async (options: UpscaleOptions) => {
      const count = async () => (await upscaler.diagnose()).engine.multiplyAdds;
      const before = await count();
      return { pixels: await run(picture, options), issued: (await count()) - before };
    };
    await upscaler.prepare(art);
    const whole = await issuedBy({ ...art, tile: 4096 });
    const tiled = await issuedBy({ ...art, tile: 64 });
    assertWithin(1, tiled.pixels, whole.pixels);
    assert.ok(tiled.issued < 1.05 * whole.issued, `${tiled.issued} against ${whole.issued}`);
    const region = { x: 150, y: 147, width: 40, height: 30 };
    assertWithin(1, await run(picture, { ...art, region }), crop(whole.pixels, 300, 294, 80, 60));
  });

  test("alpha, TTA and wrapping do not depend on the tiles either", async () => {
    const clear = draw(100, 20, (x, y) => [...pixelAt(input, x, y), x < 60 ? 255 : 6 * y]);
    for (const [picture, options] of [
      [clear, {}],
      [crop(input, 0, 0, 70, 9), { tta: 2 }],
      [crop(input, 0, 0, 96, 48), { edges: "wrap" }],
    ] as const) {
      assertWithin(
        1,
        await run(picture, { ...art, ...options, tile: 48 }),
        await run(picture, { ...art, ...options }),
      );
    }
  });

  test("a texture that wraps has no edge", async () => {
    const texture = crop(input, 20, 20, 48, 48);
    const rolled = draw(48, 48, (x, y) => pixelAt(texture, (x + 24) % 48, y));
    const result = await run(texture, { ...art, edges: "wrap" });
    const expected = draw(96, 96, (x, y) => pixelAt(result, (x + 48) % 96, y));
    assertWithin(1, await run(rolled, { ...art, edges: "wrap" }), expected);
  });

  test("a job that is cancelled after its first tile leaves nothing behind for the next", async () => {
    const canceller = new AbortController();
    const options = { ...art, tile: 48, signal: canceller.signal, onTile: () => canceller.abort() };
    await assert.rejects(upscaler.upscale(await encodePng(pattern(300, 300)), options), {
      name: "AbortError",
    });
    assertWithin(
      1,
      await run(input, { ...art, tile: 48 }),
      await decode(`${standIns.path}/swin_unet/art/scale2x.expected.png`),
    );
  });

  test("a user's own file runs there too, and ONNX Runtime agrees on a picture of one tile", async () => {
    const picture = crop(input, 0, 0, 41, 30);
    const model = { onnx: standIn("art/scale2x") };
    const { backend, pixels } = await upscalePixels(upscaler, picture, { model });
    assert.equal(backend, "engine");
    await withUpscaler({ unstable: { shapes: "static" } }, async (other) => {
      const onRuntime = await upscalePixels(other, picture, { model, backend: "ort-wasm", tile: 48 });
      assert.equal(onRuntime.backend, "ort-wasm");
      assertWithin(1, onRuntime.pixels, pixels);
    });
  });

  test("it passes the trial for 16-bit products, where the processor has use for them", async () => {
    const withFloats = await withUpscaler({ modelsUrl, unstable: { floatProducts: true } }, (other) =>
      upscalePixels(other, input, art),
    );
    assert.equal(maxDifference(await run(input, art), withFloats.pixels), process.arch === "x64" ? 1 : 0);
  });
});

test("tiles that disagree are blended, for a swin file that the engine cannot read and for a user's model", async () => {
  const ramp = draw(200, 4, (x) => [x, 0, 0]);
  for (const model of ["swin-art", { onnx: tileMeans }] as const) {
    const { pixels } = await upscalePixels(upscaler, ramp, { model, noise: 2, tile: 48 });
    const columns = (left: number) => crop(pixels, left, 0, pixels.width - 1, pixels.height);
    assert.ok(
      pixelAt(pixels, 399, 0)[0]! - pixelAt(pixels, 0, 0)[0]! > 120,
      "tiles differ by about 40 levels",
    );
    assertWithin(5, columns(0), columns(1));
  }
});

test("a file under the name of another scale is refused", async () => {
  await assert.rejects(run(pattern(8, 8), { model: "swin-art", scale: 4, noise: 3 }), {
    code: "bad-model",
    message: /noise3_scale4x\.onnx: It enlarges 2 times/,
  });
});
