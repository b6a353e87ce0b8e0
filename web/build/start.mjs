// npm start [-- serve.py's arguments]. The first one serves as soon as the page works, and builds the rest
// meanwhile. It is plain JavaScript, so that the core can compile while npm installs.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { root } from "../../wasm/toolchain/system.mjs";

/** Only a whole build writes it. */
const LAST_BUILT = join(root, "dist/lib/LICENSES.txt");
const BUILD = ["npm", "run", "--silent", "build", "--"];

/**
 * @param {string[]} words
 * @param {"inherit" | "ignore"} output
 */
const start = ([command = "", ...args], output = "inherit") =>
  spawn(command, args, { cwd: root, stdio: ["ignore", output, output] });

/** @param {import("node:child_process").ChildProcess} child */
const succeeds = async (child) => (await once(child, "exit"))[0] === 0;

/** @param {string[]} words */
async function need(...words) {
  if (!(await succeeds(start(words)))) process.exit(1);
}

/** @param {string[]} parts */
async function buildAndFetchModels(...parts) {
  await need(...BUILD, ...parts);
  const get = (/** @type {string} */ name) =>
    succeeds(start([process.execPath, "dist/lib/cli.js", "models", "get", name]));
  const [hasModel] = await Promise.all([get("cunet"), get("realesr-general")]);
  if (!hasModel) console.log("Going on with the embedded model, lite.");
}

async function finishBuild() {
  console.log(
    "The page works now, for PNG and JPEG. Other formats, the optimised cores and the one without threads follow in the background.",
  );
  const isBuilt = await succeeds(start(["nice", ...BUILD], "ignore"));
  console.log(isBuilt ? "The build is complete." : "The build stopped. `npm run build` finishes it.");
}

const isFirst = !existsSync(LAST_BUILT);
if (isFirst) {
  console.log(
    "Installing the tools, then compiling the core and its system libraries. This takes a few minutes, once.",
  );
  await Promise.all([need(process.execPath, "wasm/toolchain/first-cores.mjs"), buildAndFetchModels("ts")]);
  await need(...BUILD, "--quick", "relaxed", "simd");
} else {
  await buildAndFetchModels();
}

const server = start(["python3", "serve.py", ...process.argv.slice(2)]);
process.on("SIGTERM", () => server.kill());
if (isFirst) void finishBuild();
process.exit((await once(server, "exit"))[0] ?? 0);
