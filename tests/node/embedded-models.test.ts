// What the embedded models promise, through the product.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import type { UpscaleOptions } from "kakudai";
import onnxProto from "onnx-proto";
import { bicubic } from "../support/bicubic.ts";
import { root, testData, testModel } from "../support/data.ts";
import { ffmpeg } from "../support/outside-programs.ts";
import { decode, draw, encodePng, type Pixels, pixelAt, psnr, toSharp } from "../support/pictures.ts";
import { sharedUpscaler } from "../support/upscaler.ts";

const { onnx } = onnxProto;
const upscaler = await sharedUpscaler();
const enlarge = async (file: Uint8Array, options: UpscaleOptions) =>
  decode((await upscaler.upscale(file, options)).blob);

type Save = (half: Pixels) => Promise<Uint8Array>;

async function meanPsnr(
  folder: string,
  save: Save,
  way: UpscaleOptions | ((file: Uint8Array) => Promise<Pixels>),
) {
  const names = readdirSync(folder);
  let sum = 0;
  for (const name of names) {
    const truth = await decode(join(folder, name));
    const file = await save(bicubic(truth, 0.5));
    sum += psnr(await (typeof way === "function" ? way(file) : enlarge(file, way)), truth);
  }
  return sum / names.length;
}

const NETWORKS = [
  { model: "lite", noise: -1 },
  { model: "lite", noise: 1 },
  { model: "lite", noise: 3 },
  { model: "tiny", noise: -1 },
  { model: "tiny", noise: 1 },
] as const;

for (const options of NETWORKS) {
  const network = `${options.model} at noise ${options.noise}`;

  test(`${network}: flat colours keep their value`, async () => {
    const colourOf = (patch: number) => [(patch * 51) % 256, (patch * 85) % 256, 255 - patch * 17];
    const result = await enlarge(await encodePng(draw(16 * 32, 4, (x) => colourOf(x >> 5))), options);
    for (let patch = 0; patch < 16; patch++) {
      for (let pixel = 0; pixel < 4; pixel++) {
        assert.deepEqual(pixelAt(result, patch * 64 + 32 + (pixel & 1), pixel >> 1), colourOf(patch));
      }
    }
  });

  test(`${network}: grey lines in a colour picture stay grey`, async () => {
    const line = (x: number, y: number) => Math.min(255, Math.round(90 * Math.abs(((x + y / 3) % 14) - 7)));
    const picture = draw(80, 40, (x, y) => (x === 79 ? [255, 0, 0] : Array(3).fill(line(x, y))));
    const result = await enlarge(await encodePng(picture), options);
    for (let index = 0; index < 120 * 80; index++) {
      const pixel = pixelAt(result, index % 120, Math.floor(index / 120));
      assert(Math.max(...pixel) - Math.min(...pixel) <= 1, `${pixel}`);
    }
  });
}

for (const [model, kind, target] of [
  ["lite", "art", 38.7],
  ["lite", "photo", 32.8],
  ["tiny", "art", 36.5],
] as const) {
  const { path, skip } = testData(`pictures/${kind}`);
  test(`${model} reaches ${target} dB on ${kind}`, { skip }, async (t) => {
    const reached = await meanPsnr(path, encodePng, { model, noise: -1 });
    t.diagnostic(`${reached.toFixed(2)} dB`);
    assert(reached >= target, `${reached} dB`);
  });
}

const art = testData("pictures/art");
const asJpeg: Save = (half) => toSharp(half).jpeg({ quality: 60 }).toBuffer();

test("lite's denoising gains 1 dB or more on art saved as JPEG at quality 60", {
  skip: art.skip,
}, async () => {
  const scoreAt = (noise: -1 | 1 | 3) => meanPsnr(art.path, asJpeg, { model: "lite", noise });
  const clean = await scoreAt(-1);
  for (const noise of [1, 3] as const) assert((await scoreAt(noise)) >= clean + 1);
});

/** The last of a few equal frames, so a predicted one. */
const asH264: Save = async (half) => {
  const exact = ["-sws_flags", "bicubic+accurate_rnd+full_chroma_int"];
  // 4:2:0 needs even sides.
  const filters = "loop=3:1,pad=ceil(iw/2)*2:ceil(ih/2)*2,fillborders=0:1:0:1:smear,format=yuv420p";
  const encoding = ["-vf", filters, ...exact, "-c:v", "libx264", "-crf", "26", "-f", "h264", "-"];
  const video = ffmpeg.run(["-i", "-", ...encoding], await encodePng(half));
  const last = `select=eq(n\\,3),format=rgb24,crop=${half.width}:${half.height}:0:0`;
  return ffmpeg.run(
    ["-i", "-", "-vf", last, ...exact, "-frames:v", "1", "-c:v", "png", "-f", "image2pipe", "-"],
    video,
  );
};

const acnet = testModel("custom/acnet_hdn0.onnx");
for (const [damage, save] of Object.entries({ JPEG: asJpeg, "H.264": asH264 })) {
  const skip = art.skip || acnet.skip || ffmpeg.skip;
  test(`tiny beats ACNet and Lanczos on art that ${damage} has damaged`, { skip }, async (t) => {
    const lanczos = async (file: Uint8Array) => {
      const half = await decode(file);
      return decode(
        await toSharp(half)
          .resize(2 * half.width, null, { kernel: "lanczos3" })
          .png()
          .toBuffer(),
      );
    };
    const ours = await meanPsnr(art.path, save, { model: "tiny", noise: 1 });
    const rivals = [
      await meanPsnr(art.path, save, { model: { onnx: readFileSync(acnet.path) } }),
      await meanPsnr(art.path, save, lanczos),
    ];
    t.diagnostic([ours, ...rivals].map((score) => score.toFixed(2)).join(", "));
    assert(ours > Math.max(...rivals), `${ours} against ${rivals}`);
  });
}

test("tiny takes at most 12,000 multiply-adds a pixel", () => {
  for (const name of ["scale2x", "denoise"]) {
    const { graph } = onnx.ModelProto.decode(readFileSync(join(root, `models/tiny/${name}.onnx`)));
    const filters = graph!.initializer!.filter(({ dims }) => dims!.length === 4);
    const count = filters.reduce(
      (sum, { dims }) => sum + dims!.reduce((size: number, side) => size * Number(side), 1),
      0,
    );
    assert(count > 0 && count <= 12_000, `${count}`);
  }
});
