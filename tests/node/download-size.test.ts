// Sizes as a host sends them with gzip.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { coreFiles, VARIANTS } from "../../web/build/cores.ts";
import { filesIn } from "../../web/build/dist.ts";
import { distFolder } from "../support/data.ts";

function assertWithin(kilobytes: number, files: string[]): number {
  const size = files.reduce((sum, file) => sum + gzipSync(readFileSync(join(distFolder, file))).length, 0);
  assert.ok(size < 1000 * kilobytes, `${size} bytes are over ${kilobytes} KB: ${files.join(", ")}`);
  return size;
}

for (const variant of VARIANTS) {
  const library = ["kakudai.js", "worker.js", ...coreFiles([variant])].map((file) => `lib/${file}`);

  test(`the whole page with the ${variant} build is under 600 KB`, (t) => {
    const page = filesIn(distFolder).filter((file) => !/^(lib|models|bench)\//.test(file));
    t.diagnostic(`${assertWithin(600, [...page, ...library])} bytes`);
  });
}

test("the benchmark page, which is fetched only when it is opened, is under 20 KB", (t) => {
  const page = filesIn(distFolder).filter((file) => file.startsWith("bench/"));
  assert.ok(page.includes("bench/index.html"));
  t.diagnostic(`${assertWithin(20, page)} bytes`);
});

for (const [model, kilobytes] of Object.entries({ lite: 1000, tiny: 100 })) {
  test(`the embedded model ${model} is under ${kilobytes} KB`, () => {
    const weights = filesIn(distFolder).filter((file) => file.startsWith(`lib/${model}/`));
    assert.notEqual(weights.length, 0);
    assertWithin(kilobytes, weights);
  });
}

test("the WebGPU back end is under 60 KB", (t) => {
  t.diagnostic(`${assertWithin(60, ["lib/webgpu.js"])} bytes`);
});
