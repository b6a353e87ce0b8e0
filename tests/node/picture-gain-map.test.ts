// A JPEG's further pictures. libultrahdr, inside libvips, and exiftool judge the results.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import type { UpscaleOptions } from "kakudai";
import sharp from "sharp";
import startVips from "wasm-vips";
import { skipUnless, testData } from "../support/data.ts";
import { tagsOf, withTags } from "../support/exiftool.ts";
import { exiftool } from "../support/outside-programs.ts";
import { bigEndian, concat } from "../support/picture-files.ts";
import { pictureJobs, unchanged } from "../support/picture-jobs.ts";
import { decode, draw, maxDifference, pattern, psnr, toSharp } from "../support/pictures.ts";
import { sharedUpscaler } from "../support/upscaler.ts";

const upscaler = await sharedUpscaler();
const run = pictureJobs(upscaler);
const vips = await startVips({ dynamicLibraries: [] });
after(() => vips.shutdown());
const asJpeg = { model: "nearest", format: "jpeg" } as const;

const secondPictureOf = (file: Uint8Array) => exiftool.run(["-b", "-MPImage2", "-"], file);
const segment = (marker: number, data: Buffer) => concat([0xff, marker], bigEndian(2, data.length + 2), data);
const withSegment = (jpeg: Uint8Array, added: Buffer) => concat(jpeg.subarray(0, 2), added, jpeg.subarray(2));
const withXmp = (jpeg: Uint8Array, attributes: string, elements = "") =>
  withSegment(
    jpeg,
    segment(
      0xe1,
      concat(
        'http://ns.adobe.com/xap/1.0/\0<x:xmpmeta xmlns:x="adobe:ns:meta/">',
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">',
        `<rdf:Description ${attributes}>${elements}</rdf:Description></rdf:RDF></x:xmpmeta>`,
      ),
    ),
  );

/** One file of two, with an index after CIPA DC-007. */
function joined(first: Uint8Array, second: Uint8Array): Buffer {
  const index = (length: number) =>
    segment(
      0xe2,
      concat(
        "MPF\0MM\0*\0\0\0\x08\0\x03",
        bigEndian(4, 0xb0000007, 4, 0x30313030, 0xb0010004, 1, 2, 0xb0020007, 32, 50, 0),
        bigEndian(4, 0x030000, length, 0, 0, 0, second.length, length - 10, 0),
      ),
    );
  return concat(withSegment(first, index(first.length + index(10).length)), second);
}

// The map shows what the photo shows, so in a result the two must again be alike.
const shade = (x: number, y: number) => [128 + 60 * Math.sin(x / 7) + 60 * Math.sin(y / 5 + x / 30)];
const photo = await toSharp(draw(96, 64, (x, y) => shade(x + 0.5, y + 0.5)))
  .toColourspace("srgb")
  .jpeg({ quality: 100 })
  .toBuffer();
const bareMap = await toSharp(draw(48, 32, (x, y) => shade(2 * x + 1, 2 * y + 1)))
  .jpeg({ quality: 100 })
  .toBuffer();
const HDRGM = 'xmlns:hdrgm="http://ns.adobe.com/hdr-gain-map/1.0/" hdrgm:Version="1.0"';
const map = withXmp(
  bareMap,
  `${HDRGM} hdrgm:GainMapMax="2" hdrgm:HDRCapacityMax="2" hdrgm:OffsetSDR="0" hdrgm:OffsetHDR="0"`,
);
const ultraHdr = joined(withXmp(photo, HDRGM), map);

/** The mean brightness on an HDR screen, where 1 is the white of an ordinary one. */
function hdrBrightness(file: Uint8Array): number {
  return vips.Image.uhdrloadBuffer(file).uhdr2scRGB().avg();
}

test("a gain map is carried into JPEG, stated in XMP or after ISO 21496-1", async () => {
  const iso = await toSharp(pattern(96, 64)).withGainMap().jpeg().toBuffer();
  assert.match(`${iso}`, /urn:iso:std:iso:ts:21496:-1/);
  for (const source of [ultraHdr, iso]) {
    for (const metadata of ["none", "keep"] as const) {
      const { file, codes } = await run(source, { ...asJpeg, metadata });
      assert.deepEqual(codes, []);
      const ratio = hdrBrightness(file) / hdrBrightness(source);
      assert.ok(Math.abs(ratio - 1) < 0.02, `${ratio}`);
    }
  }
});

const sample = testData("faults/gain-map.jpg");
test("the map is not enlarged, and both indexes say where it is", {
  skip: skipUnless(sample, exiftool),
}, async () => {
  const source = readFileSync(sample.path);
  const { file, codes } = await run(source, { model: "nearest", format: "same" });
  const tags = tagsOf(file);
  const [start, length] = [tags["MPImage2:MPImageStart"], tags["MPImage2:MPImageLength"]] as number[];
  assert.deepEqual([codes, tags["MPImage1:MPImageLength"], start! + length!], [[], start, file.length]);
  assert.match(`${concat(file)}`, new RegExp(`Item:Length="${length}"`));
  const likeness = psnr(await decode(secondPictureOf(file)), await decode(secondPictureOf(source)));
  assert.ok(likeness > 45, `${likeness} dB`);
});

test("the map stays over its photo when that is turned, cut or padded", exiftool, async () => {
  const framings: UpscaleOptions[] = [
    { region: { x: 13, y: 7, width: 31, height: 25 } },
    { width: 101, height: 150, fit: "cover" },
    { width: 101, height: 200, fit: "pad" },
    { width: 40 },
  ];
  const cases = [
    ...[2, 3, 4, 5, 6, 7, 8].map((orientation) => ({ orientation, options: {} })),
    ...framings.flatMap((options) => [1, 6].map((orientation) => ({ orientation, options }))),
  ];
  for (const { orientation, options } of cases) {
    const exif = concat("Exif\0\0MM\0*\0\0\0\x08\0\x01", bigEndian(2, 274, 3, 0, 1, orientation, 0, 0, 0));
    const source = joined(withSegment(photo, segment(0xe1, exif)), map);
    const result = await run(source, { ...asJpeg, model: "lite", noise: -1, ...options });
    const carried = await decode(secondPictureOf(result.file));
    const reduced = sharp(result.file).resize(carried.width, carried.height, { fit: "fill" });
    const likeness = psnr(await decode(await reduced.png().toBuffer()), carried);
    assert.ok(likeness > 34, `${likeness} dB at orientation ${orientation} with ${JSON.stringify(options)}`);
  }
});

test("a photo that is written in many pieces still states its length", exiftool, async () => {
  const { file } = await run(ultraHdr, { ...asJpeg, scale: 15, quality: 100, tile: 32 });
  assert.ok(file.length > 1 << 16, `${file.length} bytes`);
  assert.equal((await decode(secondPictureOf(file))).width, 48);
});

test("nothing private comes along with the map", exiftool, async () => {
  const telling = withTags(map, { "EXIF:Artist": "secret", "XMP:Creator": "secret", Comment: "secret" });
  const source = concat(
    joined(withTags(withXmp(photo, HDRGM), { "XMP:Creator": "secret" }), telling),
    "secret",
  );
  const { file } = await run(source, asJpeg);
  assert.equal(concat(file).indexOf("secret"), -1);
  assert.equal(tagsOf(secondPictureOf(file))["XMP-hdrgm:GainMapMax"], 2);
  const kept = tagsOf((await run(source, { ...asJpeg, metadata: "keep" })).file);
  assert.deepEqual([kept["XMP-dc:Creator"], kept["XMP-hdrgm:Version"]], ["secret", 1]);
});

test("an iPhone's map keeps its headroom, and no other part of the maker's note", exiftool, async () => {
  const note = concat(
    "Apple iOS\0\0\x01MM\0\x03",
    bigEndian(4, 0x00110002, 4, 0x41424300, 0x0021000a, 1, 56, 0x0030000a, 1, 64, 0, 3, 2, 1, 4),
  );
  const exif = concat(
    "Exif\0\0MM\0*\0\0\0\x08\0\x01",
    bigEndian(4, 0x87690004, 1, 26, 0),
    "\0\x01",
    bigEndian(4, 0x927c0007, note.length, 44, 0),
    note,
  );
  const appleMap = withXmp(
    bareMap,
    'xmlns:apdi="http://ns.apple.com/pixeldatainfo/1.0/" xmlns:HDRGainMap="http://ns.apple.com/HDRGainMap/1.0/"',
    "<apdi:AuxiliaryImageType>urn:com:apple:photo:2020:aux:hdrgainmap</apdi:AuxiliaryImageType>" +
      "<HDRGainMap:HDRGainMapVersion>65536</HDRGainMap:HDRGainMapVersion>",
  );
  const { file } = await run(joined(withSegment(photo, segment(0xe1, exif)), appleMap), asJpeg);
  const notes = Object.entries(tagsOf(file)).filter(([name]) => name.startsWith("Apple:"));
  assert.deepEqual(
    notes.map(([, value]) => value),
    [1.5, 0.25],
  );
  assert.equal(tagsOf(secondPictureOf(file))["XMP-HDRGainMap:HDRGainMapVersion"], 65_536);
});

test("a map that is not carried gives a notice", async () => {
  for (const format of ["png", "webp"] as const)
    assert.deepEqual((await run(ultraHdr, { ...unchanged, format })).codes, ["gain-map-dropped"]);

  const cut = await run(ultraHdr.subarray(0, -40), asJpeg);
  assert.deepEqual(cut.codes, ["gain-map-dropped"]);
  assert.equal(maxDifference(await cut.pixels(), await (await run(photo, asJpeg)).pixels()), 0);
});

const heic = testData("samples/heic/RGB_8__29x100.heif");
test("a HEIC that declares a gain map gives the notice", heic, async () => {
  const file = readFileSync(heic.path);
  assert.deepEqual((await run(file, asJpeg)).codes, []);
  file.write("tmap", file.readUInt32BE(0) - 4); // in place of the last brand
  assert.deepEqual((await run(file, asJpeg)).codes, ["gain-map-dropped"]);
});

test("an MPO's second view is neither a frame nor a gain map", async () => {
  const mpo = joined(photo, await sharp(photo).flop().jpeg().toBuffer());
  assert.equal((await upscaler.inspect(mpo)).frames, 1);
  for (const frames of ["first", "all"] as const) {
    const result = await run(mpo, { ...unchanged, frames });
    assert.deepEqual([result.frames, result.codes], [1, []]);
    assert.equal(maxDifference(await result.pixels(), await decode(photo)), 0);
  }
});
