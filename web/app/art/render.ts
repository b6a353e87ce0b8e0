/** Renders the sample and the icons into static/. After changing a drawing: npx tsx web/app/art/render.ts */
import { fileURLToPath } from "node:url";
import sharp from "sharp";

const path = (relative: string) => fileURLToPath(new URL(relative, import.meta.url));

await sharp(path("sample.svg"), { density: 144 })
  .resize(320)
  .removeAlpha()
  .png({ compressionLevel: 9 })
  .toFile(path("../static/sample.png"));

for (const side of [192, 512]) {
  await sharp(path("../static/icon.svg"), { density: (72 * side) / 64 })
    .png({ palette: true })
    .toFile(path(`../static/icon-${side}.png`));
}
