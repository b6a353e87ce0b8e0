// Formats, metadata, exact sizes and print resolutions.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { outputSize } from "kakudai";
import sharp from "sharp";
import { testData } from "../support/data.ts";
import { assertWithin } from "../support/model-jobs.ts";
import { concat } from "../support/picture-files.ts";
import { deepSamples, pictureJobs, unchanged } from "../support/picture-jobs.ts";
import { crop, draw, pattern, pixelAt, toSharp, visible } from "../support/pictures.ts";
import { sharedUpscaler } from "../support/upscaler.ts";

const upscaler = await sharedUpscaler();
const run = pictureJobs(upscaler);
const picture = pattern(40, 20);

test("same keeps each format, and a lossless WebP lossless", async () => {
  for (const format of ["png", "jpeg", "webp", "avif", "gif", "tiff"] as const) {
    const result = await run(await toSharp(picture).toFormat(format).toBuffer(), {
      ...unchanged,
      format: "same",
    });
    assert.deepEqual([result.format, result.blob.type], [format, `image/${format}`]);
    assert.equal((await result.metadata()).format, format.replace("avif", "heif"));
  }
  const lossless = await toSharp(picture).webp({ lossless: true }).toBuffer();
  assert.deepEqual(await (await run(lossless, { ...unchanged, format: "same" })).pixels(), picture);
});

test("TIFF keeps 8 and 16 bits, alpha, grey, the profile and the resolution", async () => {
  const translucent = draw(40, 20, (x, y) => [...pixelAt(picture, x, y), 6 * x + 1]);
  const deep = toSharp(translucent).toColourspace("rgb16").linear(0.99, 3);
  for (const image of [
    toSharp(picture).withIccProfile("p3"),
    toSharp(draw(9, 9, (x) => [25 * x])),
    toSharp(translucent),
    deep,
  ]) {
    const source = await image.png().toBuffer();
    const result = await run(source, { ...unchanged, format: "tiff", dpi: 600 });
    assert.deepEqual(await deepSamples(result.file), await deepSamples(source));
    const { icc, density } = await result.metadata();
    assert.deepEqual([icc, density], [(await sharp(source).metadata()).icc, 600]);
  }
});

test("dpi outranks the source's resolution", async () => {
  const source = await toSharp(picture).withMetadata({ density: 72 }).jpeg().toBuffer();
  for (const format of ["png", "jpeg"] as const) {
    assert.equal((await (await run(source, { model: "nearest", dpi: 300, format })).metadata()).density, 300);
  }
  for (const format of ["webp", "avif"] as const) {
    const { file } = await run(source, { model: "nearest", dpi: 300, format });
    assert.equal((await (await run(file)).metadata()).density, 300);
  }
});

const XMP = `<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
  <rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:exif="http://ns.adobe.com/exif/1.0/" xmlns:drone="urn:drone"
    exif:GPSLatitude="51,30N" exif:PixelXDimension="40" drone:Where="over the house">
  <dc:rights><rdf:Alt><rdf:li xml:lang="x-default">All mine &amp; yours</rdf:li></rdf:Alt></dc:rights>
  </rdf:Description></rdf:RDF></x:xmpmeta>`;
const photo = await toSharp(picture)
  .withMetadata({ orientation: 6 })
  .withExifMerge({
    IFD0: { Make: "Cameramaker", Copyright: "A notice" },
    IFD2: { DateTimeOriginal: "2020:01:02 03:04:05" },
    IFD3: { GPSMapDatum: "A secret place" },
  })
  .withXmp(XMP)
  .jpeg()
  .toBuffer();

for (const format of ["png", "jpeg", "webp", "avif", "tiff"] as const) {
  test(`${format} keeps the date, camera and copyright when asked, and the place only when asked for that`, async () => {
    const texts = [
      "Cameramaker",
      "A notice",
      "2020:01:02 03:04:05",
      "All mine &amp; yours",
      "A secret place",
      "51,30N",
      "over the house",
      "PixelXDimension",
    ];
    for (const [metadata, count] of [
      ["none", 0],
      ["keep", 4],
      ["keep-with-location", 6],
    ] as const) {
      const result = await run(photo, { model: "nearest", format, metadata });
      // Reading it again shows that it is in a form that can be read.
      const again = await run(result.file, { ...unchanged, format: "jpeg", metadata: "keep-with-location" });
      for (const { file } of [result, again])
        assert.deepEqual(
          texts.filter((text) => concat(file).includes(text)),
          texts.slice(0, count),
        );
      const { orientation = 1, width, xmp } = await result.metadata();
      assert.deepEqual([orientation, width, again.width, !!xmp], [1, 40, 40, count > 0]);
    }
  });
}

test("GIF says that it keeps no metadata", async () => {
  assert.deepEqual((await run(photo, { ...unchanged, format: "gif", metadata: "keep" })).codes, [
    "metadata-dropped",
  ]);
});

const arrow = testData("samples/heic/arrow.heic");

test("an iPhone's HEIC keeps its profile and camera, and becomes an upright JPEG", arrow, async () => {
  const result = await run(readFileSync(arrow.path), {
    model: "nearest",
    width: 60,
    noise: -1,
    format: "same",
    metadata: "keep",
  });
  const { icc, exif, orientation } = await result.metadata();
  assert.deepEqual([result.format, result.height, orientation], ["jpeg", 80, undefined]);
  assert.ok(icc?.includes("acsp") && exif?.includes("iPhone"));
});

test("cover and pad give exactly the size, around the middle", async () => {
  const whole = await (await run(picture, { model: "lite" })).pixels();
  const cover = { model: "lite", width: 30, height: 40, fit: "cover" } as const;
  assertWithin(1, await (await run(picture, cover)).pixels(), crop(whole, 25, 0, 30, 40));
  assert.deepEqual(outputSize(picture, cover), { width: 30, height: 40 });

  const padded = await (await run(picture, { model: "lite", width: 80, height: 61, fit: "pad" })).pixels();
  assert.deepEqual(
    padded,
    draw(80, 61, (x, y) => (y >= 10 && y < 50 ? pixelAt(whole, x, y - 10) : [0, 0, 0])),
  );
  const sprite = await run(
    draw(2, 2, () => [9, 8, 7, 99]),
    { model: "nearest", width: 4, height: 2, fit: "pad" },
  );
  assert.deepEqual(
    visible(await sprite.pixels()),
    draw(4, 2, (x) => (x % 3 === 0 ? [0, 0, 0, 0] : [9, 8, 7, 99])),
  );
  await assert.rejects(run(picture, { width: 80, fit: "cover" }), { code: "bad-option", message: /both/ });
});

test("cover does not compute what it crops", async () => {
  const workOf = async (width: number) => {
    const before = (await upscaler.diagnose()).engine.multiplyAdds;
    await run(pattern(400, 60), { model: "lite", width, height: 120, fit: "cover" });
    return (await upscaler.diagnose()).engine.multiplyAdds - before;
  };
  assert.ok((await workOf(200)) < 0.35 * (await workOf(800)));
});

test("upscalePixels gives the pixels that a PNG would hold", async () => {
  for (const source of [
    visible(picture),
    draw(9, 7, (x) => [20 * x, 20 * x, 20 * x, 255]),
    draw(9, 7, (x, y) => [20 * x, 9, 99, 30 * y]),
  ]) {
    const { data, width, height, ...rest } = await upscaler.upscalePixels(source, { model: "lite" });
    assert.ok(data instanceof Uint8ClampedArray && !("blob" in rest));
    assert.deepEqual(
      visible({ width, height, channels: 4, data: new Uint8Array(data) }),
      visible(await (await run(source, { model: "lite" })).pixels()),
    );
  }
  for (const wrong of [picture, { width: 0, height: 0, data: new Uint8Array() }, {}, "a.png"]) {
    await assert.rejects(upscaler.upscalePixels(wrong as typeof picture), { code: "bad-option" });
  }
});
