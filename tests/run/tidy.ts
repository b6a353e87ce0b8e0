import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { checkersEnvironment } from "../../wasm/toolchain/checkers.mjs";
import { codecLibraries } from "../../wasm/toolchain/cmake.mjs";
import { emscriptenEnvironment } from "../../wasm/toolchain/emscripten.mjs";
import { sourcesFolder } from "../../wasm/toolchain/sources.mjs";
import { root, run } from "../../wasm/toolchain/system.mjs";
import { projectFiles } from "./lint.ts";
import type { Stage } from "./tally.ts";

/** Checks the code as WebAssembly with threads, which is how users run it. */
async function compilerFlags(): Promise<string[]> {
  const features = ["-pthread", "-msimd128", "-mrelaxed-simd", "-fwasm-exceptions"];
  const env = await emscriptenEnvironment();
  const cache = run("em-config", ["CACHE"], { env, stdio: "pipe" }).trim();
  const sources = await sourcesFolder();
  const { includes } = await codecLibraries();
  return [
    ...["--target=wasm32-unknown-emscripten", `--sysroot=${cache}/sysroot`, "--no-default-config"],
    ...[`-isystem${cache}/sysroot/include/c++/v1`, `-isystem${cache}/sysroot/include/compat`],
    ...["-std=c++20", "-Iwasm", "-Wall", "-Wextra", "-Wno-missing-field-initializers", ...features],
    ...["stb", "zlib", "libjpeg-turbo", "protozero/include", "doctest"].map(
      (folder) => `-isystem${sources}/${folder}`,
    ),
    ...includes.map((folder) => `-isystem${folder}`),
  ];
}

/** As in CMakeLists.txt, a layer's files are taken together, because standard headers take most of the time. */
function unitOf(file: string): string {
  return file.match(/^wasm\/(?!kernels|.*on_demand)\w+/)?.[0] ?? file;
}

export const tidyStage: Stage = async (tally, paths) => {
  const env = await checkersEnvironment();
  const flags = await compilerFlags();
  const sources = projectFiles(paths).filter((file) => file.endsWith(".cpp"));
  const queue = [...new Set(sources.map(unitOf))];

  // A clean unit leaves a stamp, which holds until it, any header, the flags or the checks change.
  const stamps = join(root, "build/tidy");
  mkdirSync(stamps, { recursive: true });
  const common = createHash("sha256").update(
    flags.join() + run("clang-tidy", ["--version"], { env, stdio: "pipe" }),
  );
  for (const file of projectFiles([]).filter((file) => /\.h$|\.clang-tidy$/.test(file)))
    common.update(readFileSync(file));
  const check = async (unit: string) => {
    const files = sources.filter((file) => unitOf(file) === unit);
    const digest = files.reduce((hash, file) => hash.update(readFileSync(file)), common.copy());
    const stamp = join(stamps, digest.digest("hex"));
    if (existsSync(stamp)) return;
    const [last, ...others] = files.map((file) => join(root, file));
    const args = ["--quiet", last!, "--", ...flags, ...others.flatMap((file) => ["-include", file])];
    await promisify(execFile)(
      "clang-tidy",
      [`--checks=${others.length > 0 ? "-bugprone-suspicious-include" : ""}`, ...args],
      { env },
    ).catch((error) => Promise.reject(error.stdout || error));
    writeFileSync(stamp, unit);
  };
  const work = async () => {
    for (let unit = queue.shift(); unit; unit = queue.shift()) {
      await tally.check(`clang-tidy ${unit}`, () => check(unit));
    }
  };
  await Promise.all(Array.from({ length: availableParallelism() }, work));
};
