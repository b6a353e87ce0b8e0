// Damage to a Deflate TIFF never gives a false picture.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { deflateSync } from "node:zlib";
import { testData } from "../support/data.ts";
import { rawTiff } from "../support/picture-files.ts";
import { pictureJobs } from "../support/picture-jobs.ts";
import { draw, maxDifference, toSharp } from "../support/pictures.ts";
import { seeded } from "../support/seeded.ts";
import { sharedUpscaler } from "../support/upscaler.ts";

const run = pictureJobs(await sharedUpscaler());
const TRIES = Number(process.env.KAKUDAI_VARIATIONS ?? 30);

const reported = testData("faults/bad-adler.tif");
test("a TIFF that fails zlib's checksum is refused", reported, () =>
  assert.rejects(run(readFileSync(reported.path)), { code: "bad-picture" }),
);

const grain = seeded(2);
const picture = draw(96, 80, (x, y) =>
  x % 24 < 9 ? [200, 30, 30] : [2 * x + grain(9), 2 * y, (x * y) % 200],
);

for (const [name, tile] of Object.entries({ strips: false, tiles: true })) {
  test(`any change to a Deflate TIFF's ${name} is refused or harmless`, async () => {
    const whole = await toSharp(picture)
      .tiff({ compression: "deflate", tile, tileWidth: 32, tileHeight: 32 })
      .toBuffer();
    assert.equal(maxDifference(await (await run(whole)).pixels(), picture), 0);
    // libtiff writes the pixels between the header and the directory.
    const directory = whole.readUInt32LE(4);
    const random = seeded(3);
    for (let round = 0; round < TRIES; round++) {
      const at = 8 + random(directory - 8);
      const damaged = Buffer.from(whole).fill(random(256), at, Math.min(at + 1 + random(8), directory));
      await run(damaged).then(
        async ({ pixels }) => assert.equal(maxDifference(await pixels(), picture), 0, `round ${round}`),
        ({ code }) => assert.equal(code, "bad-picture"),
      );
    }
  });
}

test("a Deflate strip may have spare rows, padding, or its bits in the other order", async () => {
  const row = [10, 80, 160, 240];
  const coded = deflateSync(Uint8Array.from(row));
  const reversed = (byte: number) =>
    Number.parseInt([...byte.toString(2).padStart(8, "0")].reverse().join(""), 2);
  const strips: [Uint8Array, fillOrder: number][] = [
    [deflateSync(Uint8Array.from([...row, ...row])), 1],
    [Buffer.concat([coded], 64), 1],
    [coded.map(reversed), 2],
  ];
  for (const [strip, fillOrder] of strips) {
    const { pixels } = await run(rawTiff(4, [strip], { 258: [8], 259: [8], 262: [1], 266: [fillOrder] }));
    assert.deepEqual(
      [...(await pixels()).data],
      row.flatMap((grey) => [grey, grey, grey]),
    );
  }
});
