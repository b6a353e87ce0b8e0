import type { AVIFModule as Decoder } from "@jsquash/avif/codec/dec/avif_dec.js";
import type { AVIFModule as Encoder } from "@jsquash/avif/codec/enc/avif_enc.js";
import { defaultOptions } from "@jsquash/avif/meta.js";
import { type Codec, fromRgba, startCodec } from "./codec.ts";

const GREY = 0;
const FULL_CHROMA = 3;

export const avif: Codec = {
  async decode(frame, depth) {
    return fromRgba((await startCodec<Decoder>("avif-decoder")).decode(frame, depth as 8 | 16));
  },

  async encode({ rgba, width, height, grey, quality = 75 }) {
    const codec = await startCodec<Encoder>("avif-encoder");
    const subsample = grey ? GREY : FULL_CHROMA;
    return codec.encode(rgba, width, height, {
      ...defaultOptions,
      quality,
      qualityAlpha: 100,
      subsample,
      speed: 8,
    });
  },
};
