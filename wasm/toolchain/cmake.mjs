import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { checkersEnvironment } from "./checkers.mjs";
import { emscriptenEnvironment } from "./emscripten.mjs";
import { codecSourcesFolder, sourcesFolder } from "./sources.mjs";
import { cached, digestOf, root, run } from "./system.mjs";

/**
 * Configures a project, and returns the means to build its targets.
 * @param {{ source?: string, folder: string, env: NodeJS.ProcessEnv, wrapper?: string[] }} project
 * @param {Record<string, unknown>} definitions
 */
async function configure({ source = root, folder, env, wrapper = [] }, definitions = {}) {
  const flags = Object.entries({ KAKUDAI_SOURCES: await sourcesFolder(), ...definitions })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `-D${name}=${value}`);
  const [command = "", ...args] = [...wrapper, "cmake", "-S", source, "-B", folder, "-G", "Ninja", ...flags];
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

async function withEmscripten() {
  // Emscripten compiles its system libraries with debug information, which every link here throws away.
  return {
    env: { ...(await emscriptenEnvironment()), CCC_OVERRIDE_OPTIONS: "# +-g0" },
    wrapper: ["emcmake"],
  };
}

/** The folders with the sources, and with the built archives, of the libraries that codecs load on demand. */
export async function codecLibraries() {
  const source = join(import.meta.dirname, "codec-libraries");
  const CODEC_SOURCES = await codecSourcesFolder();
  const recipe =
    readFileSync(join(source, "CMakeLists.txt"), "utf8") + CODEC_SOURCES + (await sourcesFolder());
  const CODEC_LIBRARIES = await cached(`codec-libraries-${digestOf(recipe)}`, async (folder) => {
    (await configure({ source, folder, ...(await withEmscripten()) }, { CODEC_SOURCES })).build([]);
  });
  return { CODEC_SOURCES, CODEC_LIBRARIES };
}

/** @param {{ quick?: boolean, codecs?: boolean }} [options]  Without `quick`, the cores keep their last setting. */
export async function wasmProject({ quick, codecs } = {}) {
  const definitions = { KAKUDAI_QUICK: quick, ...(codecs && (await codecLibraries())) };
  return configure({ folder: join(root, "build/wasm"), ...(await withEmscripten()) }, definitions);
}

export async function nativeProject() {
  // CMake and Ninja come with Emscripten's environment.
  const [checkers, { PATH }] = [await checkersEnvironment(), await emscriptenEnvironment()];
  return configure({ folder: join(root, "build/native"), env: { ...checkers, PATH } });
}
