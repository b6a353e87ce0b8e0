// The page and its service worker, at the top of dist/.
import { createHash } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { root } from "../../wasm/toolchain/system.mjs";
import { bundle, externalLibrary, generatedModules } from "./bundle.ts";
import { type Dist, distFolder, filesIn } from "./dist.ts";

const NOT_FOR_BROWSERS =
  /^(_headers|service-worker\.js|lib\/(types\/.*|cli\.js|node(-fetch)?\.js|LICENSES\.txt))$/;

const sha256 = (data: Uint8Array | string) => createHash("sha256").update(data).digest("hex");

export async function buildPage(dist: Dist): Promise<void> {
  const app = join(root, "web/app");
  dist.copy("index.html", join(app, "index.html"));
  for (const file of filesIn(join(app, "static"))) dist.copy(file, join(app, "static", file));
  await bundle(dist, "web/app/main.tsx", "main.js", {
    plugins: [externalLibrary("./lib")],
    loader: { ".png": "file", ".svg": "file", ".webp": "file" },
  });
  dist.copy("_headers", join(root, "headers/_headers"));
}

/** Runs last, because the service worker holds the digest of every other file. */
export async function buildServiceWorker(dist: Dist): Promise<void> {
  const digest = (path: string) => sha256(readFileSync(join(distFolder, path)));
  const paths = dist.files().filter((path) => !NOT_FOR_BROWSERS.test(path));
  const files = JSON.stringify(Object.fromEntries(paths.map((path) => [path, digest(path)])));
  const sizes = JSON.stringify(
    Object.fromEntries(paths.map((path) => [path, statSync(join(distFolder, path)).size])),
  );
  const site = `export const files = ${files}, sizes = ${sizes}, hash = "${sha256(files + digest("_headers"))}";`;
  await bundle(dist, "web/app/service-worker.ts", "service-worker.js", {
    format: "iife",
    plugins: [generatedModules(/^kakudai:site$/, () => site)],
    loader: { "": "text" },
  });
}
