import type { MozJPEGModule } from "@jsquash/jpeg/codec/enc/mozjpeg_enc.js";
import { defaultOptions } from "@jsquash/jpeg/meta.js";
import { type Codec, startCodec } from "./codec.ts";

const GREY = 1;

export const jpeg: Codec = {
  async encode({ rgba, width, height, grey, quality = 92 }) {
    const codec = await startCodec<MozJPEGModule>("jpeg-encoder");
    const colourSpace = grey ? { color_space: GREY } : {};
    // Progressive scans take much longer to choose, and save next to nothing at high qualities.
    return codec.encode(rgba, width, height, {
      ...defaultOptions,
      ...colourSpace,
      quality,
      progressive: false,
    });
  },
};
