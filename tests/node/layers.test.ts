// Dependencies point one way, as docs/architecture.md draws them. No files of web/ import each other in a circle.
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

const WORKER = "web/lib/worker/";
const inWorker = (...parts: string[]) => parts.map((part) => WORKER + part);
/** What any part of the worker may use. */
const WORKER_SHARED = [
  "web/lib/api/",
  ...inWorker("assets.ts", "cache.ts", "context.ts", "recently-used.ts"),
];
const BACKEND_SHARED = [
  ...WORKER_SHARED,
  ...inWorker("core/", "backends/backend.ts", "backends/adapter.ts", "backends/planes.ts"),
];

const SERVICE_WORKER = ["kakudai:site", "web/app/service-worker-files.ts", "web/lib/api/receive.ts"];

/**
 * For each layer, the folders and files that it may use besides its own. A file is in the first
 * that it matches, and so is what it uses.
 */
const ALLOWED: Record<string, string[]> = {
  "wasm/kernels/": ["wasm/rounding.h"],
  "wasm/graph/": SHARED,
  "wasm/image/": SHARED,
  "wasm/codecs/": [...SHARED, "wasm/image/"],
  "wasm/schedule/": [...SHARED, "wasm/graph/"],
  "wasm/engine/": [...SHARED, "wasm/schedule/", "wasm/graph/", "wasm/kernels/"],
  "wasm/gpu/": [...SHARED, "wasm/schedule/", "wasm/graph/"],
  "wasm/upscale/": [...SHARED, "wasm/image/"],
  ...Object.fromEntries(SHARED.map((header) => [header, SHARED])),
  "wasm/bindings/": ["wasm/", "embind"],
  "web/lib/api/": ["models/catalogue.json"],
  "web/lib/client/": ["web/lib/api/", "kakudai:assets"],
  "web/lib/node/": ["web/lib/api/"],
  "web/lib/archive/": ["kakudai"],
  "web/lib/video/pipeline/": ["kakudai", "web/lib/api/option-rules.ts"],
  "web/lib/video/": ["kakudai", "web/lib/video/pipeline/", "web/lib/api/dispose-symbol.ts"],
  "web/lib/kakudai.ts": ["web/lib/api/", "web/lib/client/"],
  [`${WORKER}core/`]: [...WORKER_SHARED, "kakudai:core"],
  [`${WORKER}codecs/`]: [...WORKER_SHARED, ...inWorker("core/")],
  [`${WORKER}backends/engine/`]: BACKEND_SHARED,
  [`${WORKER}backends/ort/`]: BACKEND_SHARED,
  [`${WORKER}backends/webgpu/`]: [...BACKEND_SHARED, "kakudai:shaders"],
  // Only these two know which back ends there are.
  [`${WORKER}backends/dispatch/registry.ts`]: [
    ...BACKEND_SHARED,
    ...inWorker("backends/engine/", "backends/ort/", "backends/webgpu/"),
  ],
  [`${WORKER}service.ts`]: ["web/lib/api/", WORKER],
  [`${WORKER}backends/dispatch/`]: [...BACKEND_SHARED, "web/lib/node/json-cache.ts"],
  [`${WORKER}backends/`]: BACKEND_SHARED,
  [`${WORKER}models/`]: [
    ...BACKEND_SHARED,
    ...inWorker("backends/dispatch/devices.ts"),
    "web/lib/node/folder-store.ts",
    "web/lib/node/receive-in-node.ts",
  ],
  [`${WORKER}job/`]: [
    ...BACKEND_SHARED,
    ...inWorker("backends/dispatch/devices.ts", "backends/dispatch/dispatcher.ts", "models/", "codecs/"),
  ],
  [`${WORKER}main.ts`]: ["web/lib/api/", ...inWorker("service.ts", "job/monitor.ts", "keep-workers.ts")],
  [WORKER]: ["web/lib/api/"],
  // These download without an upscaler.
  "web/app/service-worker.ts": [...SERVICE_WORKER, "web/app/service-worker-client.ts", "headers/_headers"],
  "web/app/service-worker-files.ts": SERVICE_WORKER,
  "web/app/state/on-demand.ts": [
    "kakudai",
    "kakudai/archive",
    "kakudai/video",
    "web/lib/api/errors.ts",
    "web/lib/api/import-script.ts",
  ],
  "web/app/bench/": [
    "kakudai",
    "kakudai:download-sizes",
    "web/app/service-worker-client.ts",
    "web/app/styles/base.css",
  ],
  "web/app/": ["kakudai", "kakudai/archive", "kakudai/video", "web/app/state/on-demand.ts"],
  "web/cli/": ["kakudai", "kakudai/archive", "kakudai/node", "web/lib/video/pipeline/", "package.json"],
};

const layerOf = (path: string) => Object.keys(ALLOWED).find((start) => path.startsWith(start));

function cppDependencies(source: string): string[] {
  const headers = [...source.matchAll(/^#include "(.+)"/gm)].map(([, header]) => join("wasm", header!));
  return /<emscripten\/(bind|val)\.h>/.test(source) ? [...headers, "embind"] : headers;
}

function scriptDependencies(file: string, source: string): string[] {
  const imports = source.matchAll(/\b(?:from|import)\s*\(?"(\.[^"]+|kakudai(?:[/:][^"]+)?)"/g);
  return [...imports].map(([, name]) => (name!.startsWith(".") ? join(dirname(file), name!) : name!));
}

function violations(file: string, source: string): string[] {
  const layer = layerOf(file);
  if (!layer) return [`${file} is in no layer`];
  const allows = (start: string, used: string) =>
    start.endsWith("/") ? used.startsWith(start) : used === start;
  return (file.startsWith("wasm/") ? cppDependencies(source) : scriptDependencies(file, source))
    .filter((used) => layerOf(used) !== layer && !ALLOWED[layer]!.some((start) => allows(start, used)))
    .map((used) => `${file} uses ${used}`);
}

/** Imports of types count too, which Biome's rule passes over: a reader must still understand both files at once. */
function importCircles(sources: Map<string, string>): string[] {
  const circles: string[] = [];
  const finished = new Set<string>();
  function visit(file: string, importers: string[]): void {
    if (importers.includes(file)) {
      circles.push([...importers.slice(importers.indexOf(file)), file].join(" → "));
    } else if (!finished.has(file)) {
      const imported = new Set(scriptDependencies(file, sources.get(file) ?? ""));
      for (const next of imported) visit(next, [...importers, file]);
      finished.add(file);
    }
  }
  for (const file of sources.keys()) visit(file, []);
  return circles;
}

const pathsIn = (folder: string) => filesIn(join(root, folder)).map((file) => join(folder, file));

test("no files of web/ import each other in a circle", () => {
  const scripts = pathsIn("web").filter((file) => /\.(tsx?|m?js)$/.test(file));
  assert.ok(scripts.includes("web/lib/api/types.ts"), "the sources were found");
  const sources = new Map(scripts.map((file) => [file, readFileSync(join(root, file), "utf8")]));
  assert.deepEqual(importCircles(sources), []);
});

test("a circle is noticed through types, re-exports and late imports, and a diamond is none", () => {
  const sources = new Map([
    ["web/a.ts", 'import type { B } from "./b.ts"; import "./more/c.ts";'],
    ["web/b.ts", 'export * from "./more/c.ts";'],
  ]);
  assert.deepEqual(importCircles(sources), []);
  sources.set("web/more/c.ts", 'await import("../a.ts");');
  assert.deepEqual(importCircles(sources), ["web/a.ts → web/b.ts → web/more/c.ts → web/a.ts"]);
});

test("every layer uses only those below it", () => {
  const files = ["wasm", "web"]
    .flatMap(pathsIn)
    .filter((file) => /\.(cpp|h|tsx?)$/.test(file) && !file.startsWith("web/build/"));
  assert.ok(
    files.includes("wasm/bindings/job.cpp") && files.includes("web/lib/kakudai.ts"),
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
    ["web/app/a.tsx", 'import type { Core } from "../lib/api/a.ts";', "web/lib/api/a.ts"],
    ["wasm/schedule/a.h", '#include "kernels/gemm.h"', "wasm/kernels/gemm.h"],
    ["web/lib/client/a.ts", 'await import("../worker/assets.ts");', "web/lib/worker/assets.ts"],
    ["web/lib/api/a.ts", 'import type { Job } from "kakudai:core";', "kakudai:core"],
    [`${WORKER}a.ts`, 'import { Jobs } from "./job/jobs.ts";', `${WORKER}job/jobs.ts`],
    [`${WORKER}backends/a.ts`, 'import { Gpu } from "./ort/gpu.ts";', `${WORKER}backends/ort/gpu.ts`],
    [`${WORKER}backends/ort/a.ts`, 'import "../engine/a.ts";', `${WORKER}backends/engine/a.ts`],
  ] as const) {
    assert.deepEqual(violations(file, source), [`${file} uses ${used}`]);
  }
});
