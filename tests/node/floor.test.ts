import assert from "node:assert/strict";
import { test } from "node:test";
import { findTooNew } from "../../web/build/floor.ts";

test("the build notices what the oldest browsers lack, and nothing that they have", () => {
  const script =
    "AbortSignal.any(a);AbortSignal.timeout(1);Promise.withResolvers();new Float16Array(1);a.toSorted();a.toBase64()";
  assert.deepEqual(findTooNew(script, false), [
    "Float16Array",
    "AbortSignal.any",
    "Promise.withResolvers",
    "toBase64",
  ]);
  assert.deepEqual(findTooNew("a{color:red;anchor-name:--a;translate:0}", true), ["anchor-name"]);
});
