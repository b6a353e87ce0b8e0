// The built library, with the modules that load on demand replaced by their builds under ASan and UBSan.
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type * as Kakudai from "kakudai";
import { wasmProject } from "../../wasm/toolchain/cmake.mjs";
import { MODULES } from "../../web/build/cores.ts";
import { distFolder } from "../support/data.ts";
import { folderWith } from "../support/folders.ts";

const project = await wasmProject({ codecs: true });
project.build(MODULES.map((name) => `${name}-sanitized`));

const ASAN_OPTIONS = [
  // The libraries change vectors without telling ASan.
  "detect_container_overflow=0",
  // A header may ask for any amount.
  "allocator_may_return_null=1",
  // By default, freed blocks would take half of a module's memory.
  "quarantine_size_mb=32",
  // A stack trace for each allocation would take most of the time.
  "malloc_context_size=0",
  // Emscripten can name functions only in a module that it has compiled itself. The log has V8's stack trace instead.
  "symbolize=0",
].join(":");

/** The library prints nothing of a module, and calls a file damaged if its decoder traps. So this keeps a log. */
const loggingGlue = (name: string, log: string) => `
  import { appendFileSync } from "node:fs";
  import start from "./${name}-sanitized.js";
  Error.stackTraceLimit = 30;
  const printErr = (line) =>
    appendFileSync(${JSON.stringify(log)}, (/ERROR:/.test(line) ? new Error(line).stack : line) + "\\n");
  export default (options) => {
    printErr("Started ${name}");
    return start({ ...options, printErr, ASAN_OPTIONS: "${ASAN_OPTIONS}" });
  };`;

/** `takeLog` gives what the modules have printed since it was last called, and a line for each start of one. */
export async function sanitizedUpscaler() {
  const folder = folderWith({ "package.json": '{ "type": "module" }', log: "" });
  const log = join(folder, "log");
  for (const file of readdirSync(join(distFolder, "lib")).filter((file) =>
    /^(kakudai|worker|core-)/.test(file),
  ))
    cpSync(join(distFolder, "lib", file), join(folder, file));
  for (const name of MODULES) {
    cpSync(join(project.folder, `${name}-sanitized.js`), join(folder, `${name}-sanitized.js`));
    cpSync(join(project.folder, `${name}-sanitized.wasm`), join(folder, `${name}.wasm`));
    writeFileSync(join(folder, `${name}.js`), loggingGlue(name, log));
  }
  const library: typeof Kakudai = await import(pathToFileURL(join(folder, "kakudai.js")).href);
  return {
    upscaler: await library.createUpscaler({ threads: 1, gpu: false }),
    takeLog() {
      const text = readFileSync(log, "utf8");
      writeFileSync(log, "");
      return text;
    },
  };
}
