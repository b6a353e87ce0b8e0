// Colours as a colour-managed viewer shows them.
import sharp from "sharp";
import type { Pixels } from "./pictures.ts";

/** The most that CMYK with no profile may differ from libvips, to whose press ours is a fit. */
export const PRESS_DELTA_E = 2.5;

/** 8-bit sRGB, through the file's profile. libvips prints CMYK with none on its own press. */
export async function shown(file: Uint8Array): Promise<Pixels> {
  const { data, info } = await sharp(file).removeAlpha().raw().toBuffer({ resolveWithObject: true });
  return { width: info.width, height: info.height, channels: info.channels, data: new Uint8Array(data) };
}

function labOf(srgb: Uint8Array): number[] {
  const light = [...srgb].map((level) =>
    level > 10 ? ((level / 255 + 0.055) / 1.055) ** 2.4 : level / 3294.6,
  );
  // Each row of sRGB's matrix is divided by its sum, which is the white point.
  const [x, y, z] = [
    [0.4339, 0.3762, 0.1899],
    [0.2126, 0.7152, 0.0722],
    [0.0177, 0.1095, 0.8728],
  ]
    .map((row) => row.reduce((sum, weight, channel) => sum + weight * light[channel]!, 0))
    .map((value) => (value > 0.008856 ? Math.cbrt(value) : 7.787 * value + 16 / 116)) as [
    number,
    number,
    number,
  ];
  return [116 * y - 16, 500 * (x - y), 200 * (y - z)];
}

/** CIE 1976, of two RGB pictures of one size. */
export function meanDeltaE(a: Pixels, b: Pixels): number {
  if (a.channels !== 3 || a.data.length !== b.data.length) throw new Error("The pictures' shapes differ");
  let sum = 0;
  for (let at = 0; at < a.data.length; at += 3) {
    const [one, other] = [a, b].map(({ data }) => labOf(data.subarray(at, at + 3)));
    sum += Math.hypot(...one!.map((value, index) => value - other![index]!));
  }
  return sum / (a.data.length / 3);
}
