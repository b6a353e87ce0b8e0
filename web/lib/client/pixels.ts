import { badOption, messageOf } from "../api/errors.ts";
import { isBytes, isObject, whole } from "../api/option-rules.ts";
import type { PictureFile } from "../api/protocol.ts";
import type { PixelSource, Size } from "../api/types.ts";
import { checkSize, type Held, newId } from "./files.ts";

const EXPECTED =
  "The source must be an ImageData, an ImageBitmap, a canvas, an image element, a VideoFrame, or { data, width, height } with 8-bit RGBA";

/** Reads at once, so that the caller may go on drawing. */
function draw(
  source: CanvasImageSource & Size & Partial<Record<`${"natural" | "display"}${"Width" | "Height"}`, number>>,
): ImageData {
  const { displayWidth = source.width, displayHeight = source.height } = source;
  const { naturalWidth = displayWidth, naturalHeight = displayHeight } = source;
  if (naturalWidth === 0 || naturalHeight === 0)
    throw badOption("The source has no pixels. Wait until it has loaded, and close it only afterwards.");
  try {
    const context = new OffscreenCanvas(naturalWidth, naturalHeight).getContext("2d", {
      willReadFrequently: true,
    })!;
    context.drawImage(source, 0, 0);
    return context.getImageData(0, 0, naturalWidth, naturalHeight);
  } catch (error) {
    throw badOption(`${EXPECTED}, which this page may read (${messageOf(error)}).`);
  }
}

export function holdPixels(source: PixelSource): Held<PictureFile> {
  if (isBytes(source)) throw badOption(`${EXPECTED}. For a file, such as this one, call upscale.`);
  if (!isObject(source)) throw badOption(`${EXPECTED}.`);
  const {
    data,
    width,
    height,
    colorSpace = "srgb",
  } = "data" in source ? (source as unknown as ImageData) : draw(source as unknown as ImageBitmap);
  const isRgba =
    (data instanceof Uint8Array || data instanceof Uint8ClampedArray) && data.length === 4 * width * height;
  if (!isRgba || ![width, height].every(whole(1).accepts)) throw badOption(`${EXPECTED}.`);
  if (colorSpace !== "srgb" && colorSpace !== "display-p3")
    throw badOption(`The source's colorSpace must be "srgb" or "display-p3".`);
  checkSize(data.length);
  // The caller may change its array at once, and a job that is repeated needs the pixels again.
  const rgba = "data" in source ? new Uint8Array(data) : new Uint8Array(data.buffer);
  const picture = {
    id: newId(),
    name: undefined,
    size: { width, height },
    isDisplayP3: colorSpace === "display-p3",
  };
  return {
    async read() {
      const content = rgba.slice();
      return [{ ...picture, content }, [content.buffer]];
    },
  };
}
