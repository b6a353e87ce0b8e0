// dist/lib, which is also the npm package. A consumer's bundler copies its files as opaque assets under new
// names, so each is self-contained, and only kakudai.js knows where the others are.
import { builtinModules } from "node:module";
import { join } from "node:path";
import type { BuildOptions, Plugin } from "esbuild";
import { root } from "../../wasm/toolchain/system.mjs";
import { embeddedModels } from "../lib/api/catalogue.ts";
import packageAssets from "./assets.json";
import { bundle, externalLibrary, generatedModules } from "./bundle.ts";
import { codecFiles, coreFiles, VARIANTS } from "./cores.ts";
import type { Dist } from "./dist.ts";
import { kernelsDigest, kernelsText } from "./shaders.ts";

/** Browsers load the same kakudai.js as Node, so it may not name a Node module in an import. */
const lazyNodeModules = generatedModules(
  /^node:/,
  (name) => `module.exports = globalThis.process?.getBuiltinModule?.(${JSON.stringify(name)}) ?? {};`,
);

const shaders = generatedModules(
  /^kakudai:shaders$/,
  () => `export default ${JSON.stringify(kernelsText())}; export const digest = "${kernelsDigest()}";`,
);

const onDemand: BuildOptions = { plugins: [lazyNodeModules, shaders], external: [...builtinModules] };

/** Bundled CommonJS packages call require(). */
const REQUIRE = 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);';

const forNode: BuildOptions = {
  platform: "node",
  minify: false,
  plugins: [externalLibrary(".")],
  banner: { js: REQUIRE },
};

/** node.js shares the worker's copy, so a command that downloads nothing never reads it. */
const externalNodeFetch: Plugin = {
  name: "external-node-fetch",
  setup: (plugin) =>
    plugin.onResolve({ filter: /\/node-fetch\.ts$/ }, () => ({ path: "./node-fetch.js", external: true })),
};

/** Bundlers find an asset only by this literal form. */
function assetTable(names: string[]): string {
  const rows = names.map((name) => `"${name}": () => new URL("./${name}", import.meta.url).href`);
  return `export const assets = { ${rows.join(", ")} };`;
}

export async function buildLibrary(dist: Dist): Promise<void> {
  const weights = embeddedModels.flatMap(({ networks }) => networks.map(({ files }) => files[0]!.path));
  for (const path of weights) dist.copy(`lib/${path}`, join(root, "models", path));

  for (const [name, source] of Object.entries<string>(packageAssets)) {
    const file = join(root, "node_modules", source);
    if (/\.m?js$/.test(name)) await bundle(dist, file, `lib/${name}`, onDemand);
    else dist.copy(`lib/${name}`, file);
  }

  const assets = [
    "worker.js",
    ...coreFiles(VARIANTS),
    ...codecFiles,
    ...weights,
    ...Object.keys(packageAssets),
  ];
  const table = generatedModules(/^kakudai:assets$/, () => assetTable(assets));
  await bundle(dist, "web/lib/kakudai.ts", "lib/kakudai.js", { plugins: [table, lazyNodeModules] });
  await bundle(dist, "web/lib/worker/main.ts", "lib/worker.js", { plugins: [lazyNodeModules] });
  await bundle(dist, "web/lib/archive/index.ts", "lib/archive.js", { plugins: [externalLibrary(".")] });
  await bundle(dist, "web/lib/video/index.ts", "lib/video.js", { plugins: [externalLibrary(".")] });
  await bundle(dist, "web/lib/node/index.ts", "lib/node.js", {
    ...forNode,
    plugins: [externalNodeFetch],
  });
  await bundle(dist, "web/cli/main.ts", "lib/cli.js", {
    ...forNode,
    banner: { js: `#!/usr/bin/env node\n${REQUIRE}` },
  });
}
