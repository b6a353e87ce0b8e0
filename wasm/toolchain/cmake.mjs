import { availableParallelism } from "node:os";
import { join } from "node:path";
import { checkersEnvironment } from "./checkers.mjs";
import { emscriptenEnvironment } from "./emscripten.mjs";
import { sourcesFolder } from "./sources.mjs";
import { root, run } from "./system.mjs";

/**
 * Configures build/NAME, and returns the means to build its targets.
 * @param {string} name
 * @param {NodeJS.ProcessEnv} env
 * @param {string[]} wrapper  A command that runs CMake, if any.
 * @param {string[]} definitions
 */
async function configure(name, env, wrapper, definitions) {
  const folder = join(root, "build", name);
  const options = ["-S", root, "-B", folder, "-G", "Ninja", `-DKAKUDAI_SOURCES=${await sourcesFolder()}`];
  const [command = "", ...args] = [...wrapper, "cmake", ...options, ...definitions];
  run(command, args, { env, stdio: "pipe" });
  return {
    folder,
    env,
    /** @param {string[]} targets */
    build(targets) {
      run("ninja", ["-C", folder, `-j${availableParallelism()}`, ...targets], { env });
    },
  };
}

/** @param {{ quick?: boolean }} [options]  Without `quick`, the cores keep their last setting. */
export async function wasmProject({ quick } = {}) {
  const definitions = quick === undefined ? [] : [`-DKAKUDAI_QUICK=${quick}`];
  // Emscripten compiles its system libraries with debug information, which every link here throws away.
  const env = { ...(await emscriptenEnvironment()), CCC_OVERRIDE_OPTIONS: "# +-g0" };
  return configure("wasm", env, ["emcmake"], definitions);
}

export async function nativeProject() {
  // CMake and Ninja come with Emscripten's environment.
  const [checkers, { PATH }] = [await checkersEnvironment(), await emscriptenEnvironment()];
  return configure("native", { ...checkers, PATH }, [], []);
}
