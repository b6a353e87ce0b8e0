import { join, relative } from "node:path";
import { type BuildOptions, build, type Plugin } from "esbuild";
import { root } from "../../wasm/toolchain/system.mjs";
import { type Dist, distFolder } from "./dist.ts";
import { FLOOR_TARGETS } from "./floor.ts";

/** Supplies the modules whose names match `filter` from generated source text. */
export function generatedModules(filter: RegExp, source: (name: string) => string): Plugin {
  const namespace = `generated-${filter.source}`;
  return {
    name: namespace,
    setup(plugin) {
      plugin.onResolve({ filter }, ({ path }) => ({ path, namespace }));
      plugin.onLoad({ filter, namespace }, ({ path }) => ({ contents: source(path) }));
    },
  };
}

/** Leaves the public API out of a bundle, which then imports it from `folder`. */
export function externalLibrary(folder: string): Plugin {
  return {
    name: "external-library",
    setup(plugin) {
      const external = (file: string) => () => ({ path: `${folder}/${file}`, external: true });
      plugin.onResolve({ filter: /^kakudai\/node$/ }, external("node.js"));
      plugin.onResolve({ filter: /^kakudai\/archive$/ }, external("archive.js"));
      plugin.onResolve({ filter: /^kakudai\/video$/ }, external("video.js"));
      plugin.onResolve({ filter: /^kakudai$/ }, external("kakudai.js"));
    },
  };
}

/** Emscripten's glue awaits Node's modules at its top level, which bundlers and their minifiers refuse. */
export function withoutNodeImports(glue: string): string {
  return glue.replace(
    /await import\(\s*["'](module|worker_threads)["']\s*\)/g,
    'globalThis.process.getBuiltinModule("$1")',
  );
}

/** Bundles `entry` into the one file `path` of dist/, and its style sheet beside it. */
export async function bundle(
  dist: Dist,
  entry: string,
  path: string,
  options: BuildOptions = {},
): Promise<void> {
  const result = await build({
    absWorkingDir: root,
    entryPoints: [entry],
    outfile: join(distFolder, path),
    bundle: true,
    format: "esm",
    target: FLOOR_TARGETS,
    minify: true,
    charset: "utf8",
    loader: { ".wgsl": "text" },
    write: false,
    metafile: true,
    logLevel: "warning",
    ...options,
  });
  for (const source of Object.keys(result.metafile!.inputs)) dist.sources.add(source);
  for (const file of result.outputFiles!) {
    dist.write(
      relative(distFolder, file.path),
      withoutNodeImports(file.text),
      file.text.startsWith("#!") ? 0o755 : 0o644,
    );
  }
}
