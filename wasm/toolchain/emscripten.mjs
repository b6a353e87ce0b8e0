import { existsSync } from "node:fs";
import { join } from "node:path";
import { conda, condaEnvironment, condaOffers } from "./conda.mjs";
import { pythonEnvironment } from "./python.mjs";
import { cached, cacheFolder, findOnPath, pathWith, run } from "./system.mjs";

const VERSION = "4.0.9";

function hasEmscripten4() {
  return findOnPath("emcc") && run("emcc", ["-dumpversion"], { stdio: "pipe" }).startsWith("4.");
}

/** The folders to add to PATH for CMake and Ninja. */
async function buildTools() {
  if (findOnPath("cmake") && findOnPath("ninja")) return [];
  const install = conda ? condaEnvironment : pythonEnvironment;
  return [join(await install("cmake", ["cmake", "ninja"]), "bin")];
}

/** On Linux for arm64, conda-forge may have no build of this version. */
function condaHasEmscripten() {
  if (process.platform !== "linux" || process.arch !== "arm64") return true;
  if (existsSync(join(cacheFolder, `emsdk-${VERSION}`))) return false;
  return existsSync(join(cacheFolder, `emscripten-${VERSION}`)) || condaOffers(`emscripten=${VERSION}`);
}

async function fromConda() {
  const emscripten = await condaEnvironment(`emscripten-${VERSION}`, [
    `emscripten=${VERSION}`,
    "cmake",
    "ninja",
  ]);
  // That package pins a binaryen too old to link at -O3.
  const binaryen = await condaEnvironment("binaryen-121", ["binaryen=121"]);
  return { PATH: pathWith(join(emscripten, "bin")), EM_BINARYEN_ROOT: binaryen };
}

async function fromEmsdk() {
  const emsdk = await cached(`emsdk-${VERSION}`, (folder) => {
    run("git", [
      "clone",
      "--depth=1",
      `--branch=${VERSION}`,
      "https://github.com/emscripten-core/emsdk",
      folder,
    ]);
    for (const step of ["install", "activate"]) run(join(folder, "emsdk"), [step, VERSION]);
  });
  return { PATH: pathWith(join(emsdk, "upstream/emscripten"), ...(await buildTools())) };
}

/**
 * Returns an environment in which Emscripten 4, CMake and Ninja run, installing them if need be.
 * @returns {Promise<NodeJS.ProcessEnv>}
 */
export async function emscriptenEnvironment() {
  if (hasEmscripten4()) return { ...process.env, PATH: pathWith(...(await buildTools())) };
  return { ...process.env, ...(await (conda && condaHasEmscripten() ? fromConda() : fromEmsdk())) };
}
