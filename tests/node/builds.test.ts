// The three cores share compiled code, and each must still load where the better ones do not.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import wabt from "wabt";
import { distFolder } from "../support/data.ts";

const { readWasm } = await wabt();

function featuresOf(build: string) {
  const binary = readFileSync(join(distFolder, `lib/core-${build}.wasm`));
  const module = readWasm(binary, { exceptions: true, threads: true, relaxed_simd: true });
  const text = module.toText({});
  module.destroy();
  return { atomics: /\batomic\./.test(text), relaxed: /\.relaxed_/.test(text) };
}

test("each core has only the instructions that its browsers know", () => {
  assert.deepEqual(["relaxed", "simd", "single"].map(featuresOf), [
    { atomics: true, relaxed: true },
    { atomics: true, relaxed: false },
    { atomics: false, relaxed: false },
  ]);
});
