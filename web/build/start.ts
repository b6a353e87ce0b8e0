// npm start [-- serve.py's arguments]. The first one serves as soon as the page works, and builds the rest meanwhile.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { constants, setPriority } from "node:os";
import { join } from "node:path";
import { root } from "../../wasm/toolchain/system.mjs";
import { distFolder } from "./dist.ts";

/** The build that only a page without isolation loads. It needs system libraries of its own. */
const LAST_BUILT = join(distFolder, "lib/core-single.wasm");

const start = (command: string, args: string[], output: "inherit" | "ignore" = "inherit") =>
  spawn(command, args, { cwd: root, stdio: ["ignore", output, output] });

const startBuild = (parts: string[], output?: "ignore") =>
  start(process.execPath, ["--import=tsx", "web/build/main.ts", ...parts], output);

async function succeeds(child: ChildProcess): Promise<boolean> {
  return (await once(child, "exit"))[0] === 0;
}

async function build(news: string, ...parts: string[]): Promise<void> {
  console.log(`\n${news}`);
  if (!(await succeeds(startBuild(parts)))) process.exit(1);
}

async function finishBuild(): Promise<void> {
  console.log("\nThe build for pages without isolation follows in the background.");
  const rest = startBuild([], "ignore");
  setPriority(rest.pid!, constants.priority.PRIORITY_LOW);
  process.on("exit", () => rest.kill());
  console.log(
    (await succeeds(rest)) ? "The build is complete." : "The build stopped. `npm run build` finishes it.",
  );
}

const isFirst = !existsSync(LAST_BUILT);
await build("Building the page.", ...(isFirst ? ["ts"] : []));
const model = succeeds(start(process.execPath, [join(distFolder, "lib/cli.js"), "models", "get", "cunet"]));
if (isFirst)
  await build(
    "Compiling the core and its system libraries. This takes a few minutes, once.",
    "relaxed",
    "simd",
  );
if (!(await model)) console.log("Going on with the embedded model, lite.");

const server = start("python3", ["serve.py", ...process.argv.slice(2)]);
process.on("SIGTERM", () => server.kill());
if (isFirst) void finishBuild();
process.exit((await once(server, "exit"))[0] ?? 0);
