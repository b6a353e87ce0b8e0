// Short forms of the jobs that tests of pictures run.
import assert from "node:assert/strict";
import type { UpscaleOptions, Upscaler } from "kakudai";
import sharp from "sharp";
import { decode, encodePng, type Pixels } from "./pictures.ts";
import { bytesOf } from "./upscaler.ts";

/** Changes no sample, so the result shows what was decoded. */
export const unchanged = { model: "nearest", scale: 1 } as const;

export function pictureJobs(upscaler: Upscaler) {
  return async (input: Uint8Array | Pixels, options: UpscaleOptions = unchanged) => {
    const result = await upscaler.upscale(
      input instanceof Uint8Array ? input : await encodePng(input),
      options,
    );
    const file = await bytesOf(result);
    return {
      ...result,
      file,
      codes: result.notices.map(({ code }) => code),
      pixels: () => decode(file),
      metadata: () => sharp(file, { limitInputPixels: false }).metadata(),
    };
  };
}

/** The stored samples as RGBA, at 16 bits if the file has more than 8. */
export async function deepSamples(file: Uint8Array): Promise<Uint8Array | Uint16Array> {
  const image = sharp(file, { ignoreIcc: true }).ensureAlpha();
  if ((await image.metadata()).depth !== "ushort") return new Uint8Array(await image.raw().toBuffer());
  const bytes = await image.toColourspace("rgb16").raw({ depth: "ushort" }).toBuffer();
  return new Uint16Array(new Uint8Array(bytes).buffer);
}

export function assertNear(actual: ArrayLike<number>, expected: number[], levels: number): void {
  const near = expected.every((value, index) => Math.abs(actual[index]! - value) <= levels);
  assert.ok(near && actual.length === expected.length, `${actual} is not within ${levels} of ${expected}`);
}
