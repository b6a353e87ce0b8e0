import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { transformSync } from "esbuild";
import { wasmProject } from "../../wasm/toolchain/cmake.mjs";
import { root } from "../../wasm/toolchain/system.mjs";
import { bundle, withoutNodeImports } from "./bundle.ts";
import type { Dist } from "./dist.ts";

export const VARIANTS = ["relaxed", "simd", "single"];

export const coreFiles = (variants: string[]) =>
  variants.flatMap((variant) => [`core-${variant}.js`, `core-${variant}.wasm`]);

export async function buildCores(dist: Dist, variants: string[], quick: boolean): Promise<void> {
  if (variants.length === 0) return;
  const project = await wasmProject({ quick });
  project.build(variants.map((variant) => `core-${variant}`));
  for (const name of variants.map((variant) => `core-${variant}`)) {
    const glue = withoutNodeImports(readFileSync(join(project.folder, `${name}.js`), "utf8"));
    // Emscripten leaves its long local names, which are over a quarter of the glue's download.
    dist.write(
      `lib/${name}.js`,
      transformSync(glue, { minifyIdentifiers: true, minifyWhitespace: true }).code,
    );
    dist.copy(`lib/${name}.wasm`, join(project.folder, `${name}.wasm`));
  }
}

/** The modules of wasm/codecs/on_demand/, such as "gif-decoder", and the one that converts colour. */
export const MODULES = readdirSync(join(root, "wasm/codecs/on_demand"))
  .filter((file) => file.endsWith("coder.cpp"))
  .map((file) => file.replace(".cpp", "").replace("_", "-"))
  .concat("colour");

const ON_DEMAND = [...MODULES, "checkpoint", "onnx-writer"];

export const codecFiles = ON_DEMAND.flatMap((name) => [`${name}.js`, `${name}.wasm`]);

export async function buildCodecs(dist: Dist): Promise<void> {
  const project = await wasmProject({ codecs: true });
  project.build(ON_DEMAND);
  for (const name of ON_DEMAND) {
    await bundle(dist, join(project.folder, `${name}.js`), `lib/${name}.js`);
    dist.copy(`lib/${name}.wasm`, join(project.folder, `${name}.wasm`));
  }
}

/** Writes the bindings' types to where tsconfig.json finds "kakudai:core". */
export async function buildCoreTypes(): Promise<void> {
  const project = await wasmProject();
  project.build(["core-types"]);
  // C++ would take bytes for a string, but it only ever gives text.
  const types = readFileSync(join(project.folder, "core.d.ts"), "utf8");
  writeFileSync(join(root, "build/core.d.ts"), types.replace(/(?<=^type EmbindString = ).*/m, "string;"));
}
