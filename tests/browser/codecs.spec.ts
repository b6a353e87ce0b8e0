import { expect } from "@playwright/test";
import { test } from "../support/library-site.ts";
import { decode, draw, psnr, toSharp } from "../support/pictures.ts";
import { saveWithPillow } from "../support/pillow-save.ts";

const picture = draw(48, 40, (x, y) => [5 * x, 6 * y, 128]);

test("codecs load only when needed, and work under a sub-path and a strict policy", async ({
  site,
  page,
}) => {
  await site.start({ threads: 2 });
  await site.upscale({ model: "nearest" });
  expect(site.server.requests.filter((path) => /(en|de)coder/.test(path))).toEqual([]);

  for (const [input, format] of [
    ["tiff", "jpeg"],
    ["webp", "avif"],
    ["avif", "webp"],
  ] as const) {
    const file = await toSharp(picture).toFormat(input, { quality: 95 }).toBuffer();
    const result = await page.evaluate(
      async ([bytes, format]) => {
        const { blob } = await upscaler.upscale(new Uint8Array(bytes), {
          model: "nearest",
          scale: 1,
          format,
        });
        return [...new Uint8Array(await blob.arrayBuffer())];
      },
      [[...file], format] as const,
    );
    expect(psnr(await decode(new Uint8Array(result)), picture)).toBeGreaterThan(35);
  }
});

test("a codec that traps fails its own job alone", async ({ site }) => {
  await site.start({ threads: 2 });
  const trap = `export default async () => ({
    stackSave() {}, stackRestore() {},
    FileWriter: class { constructor() { this.startFrame = () => { throw new WebAssembly.RuntimeError("unreachable"); }; } },
  });`;
  site.overrides.set("gif-encoder.js", (_, response) =>
    response.setHeader("Content-Type", "text/javascript").end(trap),
  );
  expect((await site.upscale({ model: "nearest", format: "gif" })).message).toContain("GIF encoder failed");
  expect((await site.upscale({ model: "nearest", format: "webp" })).width).toBe(80);
});

test("a codec's file that is missing is named, and is asked for again", async ({ site }) => {
  await site.start({ threads: 2 });
  site.overrides.set("webp-encoder.wasm", (_, response) => response.writeHead(404).end());
  const job = { model: "nearest", format: "webp" } as const;
  expect(await site.upscale(job)).toEqual({
    code: "load-failed",
    message: expect.stringContaining("webp-encoder.wasm"),
  });
  site.overrides.clear();
  expect((await site.upscale(job)).width).toBe(80);
});

test("a CMYK JPEG and a HEIC are read, and pixels in Display P3 are converted", async ({ site, page }) => {
  await site.start({ threads: 1 });
  const cmyk = await toSharp(picture)
    .withIccProfile("cmyk")
    .toColourspace("cmyk")
    .jpeg({ quality: 98 })
    .toBuffer();
  const { heic } = await saveWithPillow({ heic: [[picture], "HEIF", { quality: 90, chroma: 444 }] });
  for (const [file, expected] of [
    [cmyk, await decode(cmyk)],
    [heic, picture],
  ] as const) {
    const result = await page.evaluate(
      async (bytes) => {
        const { blob } = await upscaler.upscale(new Uint8Array(bytes), {
          model: "nearest",
          scale: 1,
          format: "png",
        });
        return [...new Uint8Array(await blob.arrayBuffer())];
      },
      [...file],
    );
    expect(psnr(await decode(new Uint8Array(result)), expected)).toBeGreaterThan(30);
  }

  const converted = await page.evaluate(async () => {
    const data = Uint8ClampedArray.of(200, 100, 50, 255);
    const image = new ImageData(data, 1, 1, { colorSpace: "display-p3" });
    // Firefox's ImageData has no colour space.
    const source = image.colorSpace ? image : { data, width: 1, height: 1, colorSpace: "display-p3" };
    return [...(await upscaler.upscalePixels(source, { model: "nearest", scale: 1 })).data];
  });
  // By the matrices of CSS Color 4.
  for (const [channel, value] of [215, 93, 31, 255].entries())
    expect(Math.abs(converted[channel]! - value)).toBeLessThanOrEqual(1);
});
