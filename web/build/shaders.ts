// The module "kakudai:shaders": the text of all WebGPU kernels, after the types that they share with C++.
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { digestOf, root } from "../../wasm/toolchain/system.mjs";
import { filesIn } from "./dist.ts";
import { wgslEnumerators, wgslStructs } from "./wgsl-types.ts";

const SHADERS = "web/lib/worker/backends/webgpu/shaders";

/** Text by path within a folder. */
type Files = Map<string, string>;

function readFiles(folder: string, ending: string): Files {
  const paths = filesIn(join(root, folder)).filter((path) => path.endsWith(ending));
  return new Map(paths.sort().map((path) => [path, readFileSync(join(root, folder, path), "utf8")]));
}

/** Throws unless each `Kernel{"name"}` in a file of wasm/gpu is an entry point in the shader file of the same path. */
export function checkEntryPoints(sources: Files, shaders: Files): void {
  for (const [path, source] of sources) {
    const shader = path.replace(/\.cpp$/, ".wgsl");
    for (const [, name] of source.matchAll(/\bKernel\{"(\w+)"/g)) {
      if (!new RegExp(`@compute[^{]*\\bfn ${name}\\(`).test(shaders.get(shader) ?? "")) {
        throw new Error(`wasm/gpu/${path} needs the entry point "${name}" in ${SHADERS}/${shader}.`);
      }
    }
  }
}

export function kernelsDigest(): string {
  return digestOf([...readFiles(SHADERS, ".wgsl"), ...readFiles("wasm/gpu", "")].join());
}

export function kernelsText(): string {
  const shaders = readFiles(SHADERS, ".wgsl");
  checkEntryPoints(readFiles("wasm/gpu", ".cpp"), shaders);
  const call = readFileSync(join(root, "wasm/gpu/call.h"), "utf8");
  const operators = readFiles("wasm/graph/operators", ".h");
  return [
    wgslStructs(call),
    wgslEnumerators(call, "call"),
    ...[...operators].map(([path, header]) => wgslEnumerators(header, basename(path, ".h"))),
    // A module gets only one of each pair of variants.
    ...[...shaders].filter(([path]) => !path.startsWith("variants/")).map(([, shader]) => shader),
  ].join("\n");
}
