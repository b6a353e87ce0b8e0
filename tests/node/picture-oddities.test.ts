// Files that bend their format's rules as real phones and programs do, and still have all their pixels.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { testData } from "../support/data.ts";
import { bigEndian, concat, littleEndian, pngColours, rawPng } from "../support/picture-files.ts";
import { deepSamples, pictureJobs } from "../support/picture-jobs.ts";
import { decode, maxDifference, pattern, toSharp, visible } from "../support/pictures.ts";
import { sharedUpscaler } from "../support/upscaler.ts";

const run = pictureJobs(await sharedUpscaler());
const picture = pattern(64, 48);

function samsungTrailer(content: string): Buffer {
  const block = concat("\0\0\x01\x0a", littleEndian(4, 4), "Name", content);
  const directory = concat(
    "SEFH",
    littleEndian(4, 107, 1),
    "\0\0\x01\x0a",
    littleEndian(4, block.length, block.length),
  );
  return concat(block, directory, littleEndian(4, directory.length), "SEFT");
}

const filler = "1500000000000".repeat(300);
const trailers = {
  "Samsung's trailer": samsungTrailer(filler),
  "a video": concat(bigEndian(4, 16), "ftypmp42\0\0\0\0", filler, "\xff\xc4\xff\xda"),
  "a second picture": await toSharp(picture).negate().jpeg().toBuffer(),
};

// No `await` may follow the first test: where that is skipped, the file would end and dispose of the upscaler.
for (const name of ["panorama-trailer.jpg", "panorama-trailer-film.jpg"]) {
  const sample = testData(`faults/${name}`);
  test(`${name} is read, though it has no end marker`, sample, async () => {
    const result = await run(readFileSync(sample.path));
    const expected = await decode(`${sample.path}.expected.png`);
    assert.equal(maxDifference(visible(await result.pixels()), visible(expected)), 0);
  });
}

for (const progressive of [false, true]) {
  for (const [name, trailer] of Object.entries(trailers)) {
    test(`before ${name}, a ${progressive ? "progressive" : "baseline"} JPEG may lack its end marker, but no pixels`, async () => {
      const file = await toSharp(picture).jpeg({ progressive }).toBuffer();
      for (const start of [file, file.subarray(0, -2)])
        assert.deepEqual(await (await run(concat(start, trailer))).pixels(), await decode(file));
      for (let length = file.indexOf("\xff\xda", 0, "latin1"); length < file.length - 8; length += 23)
        await assert.rejects(run(concat(file.subarray(0, length), trailer)), { code: "bad-picture" });
    });
  }
}

for (const [depth, colours, row, transparent] of [
  [1, "grey", [0b0100_0000], [0x00ff]],
  [1, "grey", [0b1000_0000], [0xfffe]],
  [2, "grey", [0b0110_0000], [0x0006]],
  [4, "grey", [0x3a], [0x01fa]],
  [8, "grey", [1, 200], [0xff00 + 200]],
  [8, "rgb", [1, 2, 3, 4, 5, 6], [0x0104, 0xff05, 0x8006]],
  [16, "grey", [0, 7, 1, 7], [0x0107]],
] as const) {
  test(`of the transparent colour ${transparent} in ${depth}-bit ${colours}, only the low bits count`, async () => {
    const file = rawPng(2, depth, pngColours[colours], [concat([...row])], {
      tRNS: bigEndian(2, ...transparent),
    });
    const samples = await deepSamples((await run(file)).file);
    assert.deepEqual([samples[3], samples[7]], [depth === 16 ? 65_535 : 255, 0]);
  });
}
