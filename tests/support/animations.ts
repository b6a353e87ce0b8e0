import { deflateSync } from "node:zlib";
import sharp from "sharp";
import { bigEndian, concat, pngFrom } from "./picture-files.ts";
import { crop, decode, draw, type Pixels, pixelAt, visible } from "./pictures.ts";

/** An APNG of whole 8-bit frames, each shown for this many milliseconds. */
export function apng(frames: Pixels[], delays: number[] = [], plays = 0): Buffer {
  const { width, height, channels } = frames[0]!;
  const chunk = (name: string, ...parts: (Uint8Array | number[])[]) =>
    pngFrom({ [name]: concat(...parts) }).subarray(8);
  const chunks = frames.flatMap(({ data }, index) => {
    const rows = Array.from({ length: height }, (_, y) =>
      concat([0], data.subarray(y * width * channels, (y + 1) * width * channels)),
    );
    const pixels = deflateSync(concat(...rows), { level: 1 });
    return [
      chunk(
        "fcTL",
        bigEndian(4, Math.max(2 * index - 1, 0), width, height, 0, 0),
        bigEndian(2, delays[index] ?? 100, 1000, 0),
      ),
      index === 0 ? chunk("IDAT", pixels) : chunk("fdAT", bigEndian(4, 2 * index), pixels),
    ];
  });
  const IHDR = concat(bigEndian(4, width, height), [8, channels === 4 ? 6 : 2, 0, 0, 0]);
  return Buffer.concat([
    pngFrom({ IHDR, acTL: bigEndian(4, frames.length, plays) }),
    ...chunks,
    chunk("IEND"),
  ]);
}

/** A round sprite at this place on a background. */
export const withSprite = (background: Pixels, left: number, top: number, side: number) =>
  draw(background.width, background.height, (x, y) =>
    Math.hypot(x - left - side / 2, y - top - side / 2) < side / 2
      ? [250, 40 + 20 * ((x - left) % 4), 30, 255].slice(0, background.channels)
      : pixelAt(background, x, y),
  );

/** libvips composes GIF and WebP as browsers do. */
export async function framesByLibvips(file: Uint8Array) {
  const { pages = 1, delay, loop } = await sharp(file, { animated: true }).metadata();
  const strip = await decode(await sharp(file, { animated: true, ignoreIcc: true }).png().toBuffer());
  const height = strip.height / pages;
  return {
    frames: Array.from({ length: pages }, (_, page) =>
      visible(crop(strip, 0, page * height, strip.width, height)),
    ),
    delay,
    loop,
  };
}
