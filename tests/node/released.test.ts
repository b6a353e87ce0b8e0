// The tests of a release say what its users rely on, so a change that breaks one may not edit it.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { root } from "../support/data.ts";
import { filesUnder } from "../support/folders.ts";

const folder = join(root, "tests/released");

test("the tests of each release are as they were written", () => {
  const lines = filesUnder(folder)
    .filter((file) => file !== "SHA256SUMS")
    .map(
      (file) =>
        `${createHash("sha256")
          .update(readFileSync(join(folder, file)))
          .digest("hex")}  ${file}`,
    );
  assert.deepEqual(lines, readFileSync(join(folder, "SHA256SUMS"), "utf8").trim().split("\n"));
});
