// Inputs for the sections that also run from the archive, where there is nothing but Node.
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { createUpscaler, type UpscaleOptions } from "kakudai";
import { testData, testModel } from "../support/data.ts";
import { need } from "./need.ts";

export const NODE_INPUTS = {
  models: [
    "waifu2x/models-cunet/scale2.0x_model",
    "realcugan/models-se/up2x-conservative",
    "waifu2x/models-upconv_7_anime_style_art_rgb/scale2.0x_model",
    "custom/realesr-animevideov3-x4",
  ].flatMap((stem) => [`${stem}.param`, `${stem}.bin`]),
  data: ["stand-ins/swin_unet/art/scale2x.onnx.gz", "pictures/bench/painting-640x480.png"],
};

export function nodeModels(): Record<string, UpscaleOptions["model"]> {
  const read = (path: string) => new Uint8Array(readFileSync(need(testModel(path))));
  const [param, bin] = NODE_INPUTS.models.slice(-2).map(read);
  const swin = new Uint8Array(gunzipSync(readFileSync(need(testData(NODE_INPUTS.data[0]!)))));
  return {
    cunet: "cunet",
    "Real-CUGAN": "cugan",
    upconv_7: "upconv7-art",
    animevideov3: { param: param!, bin: bin! },
    swin_unet: { onnx: swin },
  };
}

/** The benchmark's painting: a part of it, or all of it enlarged. */
export async function paintingOf(width: number, height: number): Promise<Uint8Array<ArrayBuffer>> {
  const upscaler = await createUpscaler({ threads: 1 });
  const scale = Math.ceil(Math.max(width / 640, height / 480));
  const region = { x: 0, y: 0, width: width / scale, height: height / scale };
  const file = readFileSync(need(testData(NODE_INPUTS.data[1]!)));
  const { blob } = await upscaler.upscale(file, { model: "lite", noise: -1, scale, region });
  await upscaler.dispose();
  return new Uint8Array(await blob.arrayBuffer());
}
