// Dependencies point one way, as docs/architecture.md draws them. Biome refuses import cycles within a layer.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { filesIn } from "../../web/build/dist.ts";
import { root } from "../support/data.ts";

/** The headers at the top of wasm/, which belong to no layer. */
const SHARED = readdirSync(join(root, "wasm"))
  .filter((file) => file.endsWith(".h"))
  .map((file) => `wasm/${file}`);

/** For each layer, the beginnings of the project paths that it may use besides its own. */
const ALLOWED: Record<string, string[]> = {
  "wasm/kernels/": ["wasm/rounding.h"],
  "wasm/graph/": SHARED,
  "wasm/image/": SHARED,
  "wasm/engine/": [...SHARED, "wasm/graph/", "wasm/kernels/"],
  "wasm/upscale/": [...SHARED, "wasm/image/"],
  ...Object.fromEntries(SHARED.map((header) => [header, SHARED])),
  "wasm/bindings.cpp": ["wasm/", "embind"],
  "web/lib/": ["models/catalogue.json"],
  "web/app/": ["kakudai", "headers/_headers"],
  "web/cli/": ["kakudai", "package.json"],
};

function cppDependencies(source: string): string[] {
  const headers = [...source.matchAll(/^#include "(.+)"/gm)].map(([, header]) => join("wasm", header!));
  return /<emscripten\/(bind|val)\.h>/.test(source) ? [...headers, "embind"] : headers;
}

function scriptDependencies(file: string, source: string): string[] {
  const imports = source.matchAll(/\b(?:from|import)\s*\(?"(\.[^"]+|kakudai(?:\/[^"]+)?)"/g);
  return [...imports].map(([, name]) => (name!.startsWith(".") ? join(dirname(file), name!) : name!));
}

function violations(file: string, source: string): string[] {
  const layer = Object.keys(ALLOWED).find((start) => file.startsWith(start));
  if (!layer) return [`${file} is in no layer`];
  const allowed = [layer, ...ALLOWED[layer]!];
  return (file.startsWith("wasm/") ? cppDependencies(source) : scriptDependencies(file, source))
    .filter((used) => !allowed.some((start) => used.startsWith(start)))
    .map((used) => `${file} uses ${used}`);
}

test("every layer uses only those below it", () => {
  const files = ["wasm", "web"]
    .flatMap((folder) => filesIn(join(root, folder)).map((file) => join(folder, file)))
    .filter((file) => /\.(cpp|h|tsx?)$/.test(file) && !file.startsWith("web/build/"));
  assert.ok(
    files.includes("wasm/bindings.cpp") && files.includes("web/lib/kakudai.ts"),
    "the sources were found",
  );
  assert.deepEqual(
    files.flatMap((file) => violations(file, readFileSync(join(root, file), "utf8"))),
    [],
  );
});

test("a dependency the wrong way is noticed", () => {
  for (const [file, source, used] of [
    ["wasm/kernels/a.h", '#include "graph/graph.h"', "wasm/graph/graph.h"],
    ["wasm/image/a.h", '#include "image/../engine/pool.h"', "wasm/engine/pool.h"],
    ["wasm/engine/a.cpp", "#include <emscripten/val.h>", "embind"],
    ["web/app/a.tsx", 'import type { Core } from "../lib/core.ts";', "web/lib/core.ts"],
    ["web/lib/a.ts", 'await import("../cli/main.ts");', "web/cli/main.ts"],
  ] as const) {
    assert.deepEqual(violations(file, source), [`${file} uses ${used}`]);
  }
});
