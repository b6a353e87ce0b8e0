// The benchmark page, in dist/bench/.
import { statSync } from "node:fs";
import { join } from "node:path";
import { root } from "../../wasm/toolchain/system.mjs";
import { basicScale, type CatalogueModel, catalogue } from "../lib/api/catalogue.ts";
import { bundle, externalLibrary, generatedModules } from "./bundle.ts";
import { type Dist, distFolder } from "./dist.ts";

/** By noise level, for the networks of a job at 2× whose sizes are pinned. */
function networkBytes(model: CatalogueModel): Record<number, number> {
  const sizes = model.networks
    .filter(({ scale, files }) => scale === basicScale(model) && files.every(({ bytes }) => bytes))
    .flatMap(({ noise, files }) => {
      const total = files.reduce((sum, { bytes }) => sum + bytes!, 0);
      return noise.map((level) => [level, total]);
    });
  return Object.fromEntries(sizes);
}

/** The page says what it will download, and the library's interface has no sizes. */
function downloadSizes(): string {
  const networks = Object.fromEntries(catalogue.map((model) => [model.name, networkBytes(model)]));
  const ort = ["ort-webgpu.js", "ort-webgpu-glue.js", "ort-webgpu.wasm"]
    .map((file) => statSync(join(distFolder, "lib", file)).size)
    .reduce((sum, size) => sum + size);
  return `export const networkBytes = ${JSON.stringify(networks)}, ortBytes = ${ort};`;
}

/** Runs after the library is built. */
export async function buildBenchPage(dist: Dist): Promise<void> {
  dist.copy("bench/index.html", join(root, "web/app/bench/index.html"));
  await bundle(dist, "web/app/bench/main.tsx", "bench/main.js", {
    plugins: [externalLibrary("../lib"), generatedModules(/^kakudai:download-sizes$/, downloadSizes)],
  });
}
