import type { WebPModule as Decoder } from "@jsquash/webp/codec/dec/webp_dec.js";
import type { WebPModule as Encoder } from "@jsquash/webp/codec/enc/webp_enc.js";
import { defaultOptions } from "@jsquash/webp/meta.js";
import { type Codec, fromRgba, startCodec } from "./codec.ts";

export const webp: Codec = {
  async decode(frame) {
    return fromRgba((await startCodec<Decoder>("webp-decoder")).decode(frame));
  },

  async encode({ rgba, width, height, quality = 90 }) {
    const codec = await startCodec<Encoder>("webp-encoder");
    // Where it is lossless, its quality means effort.
    const options = quality === 100 ? { lossless: 1, exact: 1, quality: 25 } : { quality, use_sharp_yuv: 1 };
    return codec.encode(rgba, width, height, { ...defaultOptions, ...options });
  },
};
