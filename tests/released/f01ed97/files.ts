// What the tests of release f01ed97 give the product, and how they describe what comes back.
import sharp from "sharp";
import { zipOf } from "../../support/archives.ts";
import { draw, encodePng, pattern, toSharp } from "../../support/pictures.ts";

export const picture = pattern(12, 10);
export const png = await encodePng(picture);
export const photo = await toSharp(picture)
  .withExif({ IFD0: { Artist: "Hokusai" } })
  .jpeg()
  .toBuffer();

const frames = await Promise.all(
  [0, 1, 2].map((index) => encodePng(draw(6, 4, () => [100 * index, 0, 0, 255]))),
);
const joined = () => sharp(frames, { join: { animated: true } });
export const animation = await joined()
  .gif({ delay: [50, 70, 90] })
  .toBuffer();
export const pages = await joined().tiff({ compression: "deflate" }).toBuffer();

export const book = zipOf([
  ["b/2.jpg", photo],
  ["notes.txt", "words"],
  ["1.png", png],
  ["cut.png", png.slice(0, 60)],
]);

export const DOUBLER = "7767517\n2 2\nInput in 0 1 x\nInterp up 1 1 x y 0=1 1=2.0 2=2.0\n";

/** Its format, size and number of frames, as libvips reads them. */
export async function describe(file: Uint8Array): Promise<string> {
  const { format, width, height, pages = 1 } = await sharp(file).metadata();
  return `${format} ${width}×${height}${pages > 1 ? ` ×${pages}` : ""}`;
}
