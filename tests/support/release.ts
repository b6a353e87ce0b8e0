import { spawnSync } from "node:child_process";
import { appendFileSync, cpSync } from "node:fs";
import { join } from "node:path";
import { cached, root, run } from "../../wasm/toolchain/system.mjs";
import { scratchFolder } from "./scratch.ts";

/**
 * Most of ae2e80f's build goes into reading the standard headers for each of 60 files. This compiles each layer as one
 * file, as today's build does, except for three files whose private names clash.
 */
const UNITY_BUILD = `
set_target_properties(image-simd graph-simd engine-simd upscale-simd PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(wasm/image/formats/tiff.cpp wasm/image/formats/webp.cpp wasm/graph/onnx_reader.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
`;

/** The site as that commit builds it, with the one core that the tests' browsers load. A shallow clone gives nothing. */
export async function buildOfRelease(commit: string): Promise<string | undefined> {
  if (spawnSync("git", ["cat-file", "-e", commit], { cwd: root }).status !== 0) return undefined;
  return cached(`site-${commit}`, (folder) => {
    const cwd = scratchFolder();
    const env = { ...process.env, TSX_TSCONFIG_PATH: undefined };
    run("git", ["clone", "--quiet", "--shared", "--no-checkout", root, cwd]);
    run("git", ["checkout", "--quiet", "--detach", commit], { cwd });
    if (commit === "ae2e80f") appendFileSync(join(cwd, "CMakeLists.txt"), UNITY_BUILD);
    run("npm", ["run", "--silent", "build", "--", "--quick", "relaxed"], { cwd, env, stdio: "pipe" });
    cpSync(join(cwd, "dist"), folder, { recursive: true });
  });
}
