// Our build of libheif and libde265 against the native one in Pillow.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { testData } from "../support/data.ts";
import { chunksOf } from "../support/picture-files.ts";
import { pictureJobs } from "../support/picture-jobs.ts";
import { decode, draw, maxDifference, pattern, visible } from "../support/pictures.ts";
import { readWithPillow } from "../support/pillow.ts";
import { saveWithPillow } from "../support/pillow-save.ts";
import { sharedUpscaler } from "../support/upscaler.ts";

const run = pictureJobs(await sharedUpscaler());

const DISPLAY_P3 = {
  color_primaries: 12,
  transfer_characteristics: 13,
  matrix_coefficients: 6,
  full_range_flag: 1,
};
const picture = pattern(200, 150);
const files = await saveWithPillow({
  grid: [[picture], "HEIF", { quality: 30, tile_size: 64 }],
  "full chroma": [[picture], "HEIF", { quality: 30, chroma: 444 }],
  alpha: [[draw(70, 66, (x, y) => [3 * x, 3 * y, 90, 255 - x - y])], "HEIF", { quality: 30 }],
  p3: [[picture], "HEIF", DISPLAY_P3],
  hlgGrid: [
    [picture],
    "HEIF",
    { ...DISPLAY_P3, color_primaries: 9, transfer_characteristics: 18, tile_size: 64 },
  ],
});

const filtered = testData("faults/loop-filters.heic");
test("a HEIC is decoded with deblocking and SAO", filtered, async () => {
  const pixels = await (await run(readFileSync(filtered.path))).pixels();
  assert.ok(maxDifference(pixels, await decode(`${filtered.path}.expected.png`)) <= 1);
});

for (const name of ["grid", "full chroma", "alpha"] as const) {
  test(`a HEIC with ${name} is within a level of native libheif`, async () => {
    assert.equal(files[name].includes("grid"), name === "grid");
    const pixels = await (await run(files[name])).pixels();
    assert.ok(maxDifference(visible(pixels), visible(readWithPillow(files[name])!.still)) <= 1);
  });
}

test("colour codes are read from the container, or else from the HEVC stream", async () => {
  for (const [file, codes] of [
    [files.p3, [12, 13]],
    [files.hlgGrid, [9, 18]],
  ] as const) {
    const withoutBox = Buffer.from(file.toString("latin1").replaceAll("colrnclx", "freenclx"), "latin1");
    assert.notDeepEqual(withoutBox, file);
    for (const source of [file, withoutBox])
      assert.deepEqual([...chunksOf((await run(source)).file).cICP!], [...codes, 0, 1]);
  }
});

test("a HEIC past the limit on size is refused from its header", async () => {
  const file = Buffer.from(files["full chroma"]);
  const size = file.indexOf("ispe") + 8;
  file.writeUInt32BE(40_000, size);
  file.writeUInt32BE(40_000, size + 4);
  await assert.rejects(run(file), { code: "too-large", message: /40000×40000/ });
});
