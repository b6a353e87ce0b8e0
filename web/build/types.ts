import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { root, run } from "../../wasm/toolchain/system.mjs";
import type { Dist } from "./dist.ts";

const RELATIVE_IMPORT = /(?<=(?:from |import\()")(\.[^"]*)\.ts(?=")/g;

/** Writes the declarations that the public entries reach. */
export function buildTypes(dist: Dist): void {
  run(join(root, "node_modules/.bin/tsc"), ["--project", "web/build/tsconfig.types.json"]);
  const modules = new Set(["kakudai", "node/index", "archive/index", "video/index"]);
  for (const module of modules) {
    const text = readFileSync(join(root, "build/types/web/lib", `${module}.d.ts`), "utf8");
    for (const [, imported] of text.matchAll(RELATIVE_IMPORT)) modules.add(join(dirname(module), imported!));
    dist.write(`lib/types/${module}.d.ts`, text.replaceAll(RELATIVE_IMPORT, "$1.js"));
  }
}
