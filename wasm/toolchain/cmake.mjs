import { readdirSync, readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join, parse } from "node:path";
import { checkersEnvironment } from "./checkers.mjs";
import { emscriptenEnvironment } from "./emscripten.mjs";
import { CODEC_SOURCES, CORE_SOURCES } from "./pins.mjs";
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

const RECIPES = join(import.meta.dirname, "codec-libraries");

/**
 * Builds the libraries of one recipe, unless the cache has them from the same text and the same sources.
 * @param {string} recipe  A file of codec-libraries/.
 */
async function buildRecipe(recipe) {
  const text = ["CMakeLists.txt", recipe].map((file) => readFileSync(join(RECIPES, file), "utf8")).join();
  const pins = Object.entries({ ...CORE_SOURCES, ...CODEC_SOURCES }).filter(([name]) => text.includes(name));
  return cached(
    `libraries-${parse(recipe).name}-${digestOf(text + JSON.stringify(pins))}`,
    async (folder) => {
      const definitions = { CODEC_SOURCES: await codecSourcesFolder(), RECIPE: recipe };
      (await configure({ source: RECIPES, folder, ...(await withEmscripten()) }, definitions)).build([]);
    },
  );
}

/** The folders with the built archives, and with the headers, of the libraries that are loaded on demand. */
export async function codecLibraries() {
  const built = [];
  for (const recipe of readdirSync(RECIPES).filter((file) => file.endsWith(".cmake")))
    built.push(await buildRecipe(recipe));
  const sources = await codecSourcesFolder();
  const includes = [
    ...built.map((folder) => join(folder, "include")),
    ...Object.entries(CODEC_SOURCES).flatMap(([name, { include }]) =>
      include ? join(sources, name, include) : [],
    ),
  ];
  return { built, includes };
}

/** @param {{ quick?: boolean, codecs?: boolean }} [options]  Without `quick`, the cores keep their last setting. */
export async function wasmProject({ quick, codecs } = {}) {
  const libraries = codecs ? await codecLibraries() : undefined;
  const definitions = {
    KAKUDAI_QUICK: quick,
    CODEC_LIBRARIES: libraries?.built.join(";"),
    CODEC_INCLUDES: libraries?.includes.join(";"),
  };
  return configure({ folder: join(root, "build/wasm"), ...(await withEmscripten()) }, definitions);
}

export async function nativeProject() {
  // CMake and Ninja come with Emscripten's environment.
  const [checkers, { PATH }] = [await checkersEnvironment(), await emscriptenEnvironment()];
  return configure({ folder: join(root, "build/native"), env: { ...checkers, PATH } });
}
