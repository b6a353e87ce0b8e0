import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join, resolve, sep } from "node:path";
import { promisify } from "node:util";
import pLimit from "p-limit";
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
    ...[
      "stb",
      "zlib",
      "libjpeg-turbo",
      "protozero/include",
      "minizip/contrib",
      "nlohmann-json/single_include",
      "doctest",
    ].map((folder) => `-isystem${sources}/${folder}`),
    ...includes.map((folder) => `-isystem${folder}`),
  ];
}

/** As in CMakeLists.txt, a layer's files are taken together, because standard headers take most of the time. */
function unitOf(file: string): string {
  return file.match(/^wasm\/(?!kernels|.*on_demand)\w+/)?.[0] ?? file;
}

/** The project's files that a compiler's dependency file names. The flags stand for the other, pinned ones. */
function dependenciesIn(file: string): string[] {
  const words = readFileSync(file, "utf8").split(/(?<!\\)\s+/);
  const paths = words.map((word) => resolve(root, word.replaceAll("\\ ", " ")));
  return paths.filter((path) => path.startsWith(root + sep) && /\.(h|cpp)$/.test(path));
}

export const tidyStage: Stage = async (tally, paths) => {
  const env = await checkersEnvironment();
  const flags = await compilerFlags();
  const sources = projectFiles(paths).filter((file) => file.endsWith(".cpp"));
  const version = run("clang-tidy", ["--version"], { env, stdio: "pipe" });
  const checks = projectFiles([]).filter((file) => file.endsWith(".clang-tidy"));
  const folder = join(root, "build/tidy");
  mkdirSync(folder, { recursive: true });

  // A clean unit leaves a stamp, which holds until a file that it reads, the flags or the checks change.
  const check = async (unit: string) => {
    const files = sources.filter((file) => unitOf(file) === unit).map((file) => join(root, file));
    const stamp = join(folder, `${unit.replaceAll("/", "-")}.stamp`);
    const dependencies = `${stamp}.d`;
    const digest = () => {
      const hash = createHash("sha256").update([version, flags, files].join());
      for (const file of [...checks, ...dependenciesIn(dependencies)].filter(existsSync))
        hash.update(readFileSync(file));
      return hash.digest("hex");
    };
    if (existsSync(stamp) && readFileSync(stamp, "utf8") === digest()) return;
    rmSync(stamp, { force: true });
    const [main, ...others] = files;
    await promisify(execFile)(
      "clang-tidy",
      [
        ...[`--checks=${others.length > 0 ? "-bugprone-suspicious-include" : ""}`, "--quiet", main!, "--"],
        ...[...flags, ...others.flatMap((file) => ["-include", file])],
        // clang-tidy drops a plain -MD.
        `-Wp,-MD,${dependencies}`,
      ],
      { env },
    ).catch((error) => Promise.reject(error.stdout || error));
    writeFileSync(stamp, digest());
  };
  await pLimit(availableParallelism()).map([...new Set(sources.map(unitOf))], (unit) =>
    tally.check(`clang-tidy ${unit}`, () => check(unit)),
  );
};
