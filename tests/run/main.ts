// npm test [-- STAGE... FILE... --OPTION...]. With no arguments it builds dist/ and runs every stage.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { run } from "../../wasm/toolchain/system.mjs";
import { scratchFolder } from "../support/scratch.ts";
import { browserStage } from "./browser.ts";
import { nativeStage, wasmStage } from "./cpp.ts";
import { lintStage } from "./lint.ts";
import { modulesStage, nodeStage, packageStage, quickStage } from "./node.ts";
import { type Stage, Tally } from "./tally.ts";
import { tidyStage } from "./tidy.ts";

/** In the order they run. `owns` picks the stage for a file when none is named. */
const STAGES: { name: string; run: Stage; owns?: RegExp; onlyByName?: boolean }[] = [
  { name: "build", run: async () => void run("tsx", ["web/build/main.ts"]) },
  { name: "lint", run: lintStage },
  { name: "quick", run: quickStage, onlyByName: true },
  { name: "tidy", run: tidyStage },
  { name: "wasm", run: wasmStage, owns: /_test\.cpp$/ },
  { name: "native", run: nativeStage, owns: /_test\.cpp$/ },
  { name: "modules", run: modulesStage, owns: /tests\/modules\// },
  { name: "node", run: nodeStage, owns: /tests\/(node|released)\/.*\.test\.ts$/ },
  { name: "browser", run: browserStage, owns: /\.spec\.ts$/ },
  { name: "package", run: packageStage, owns: /tests\/package\// },
];

const args = process.argv.slice(2);
const options = args.filter((arg) => arg.startsWith("-"));
const named = STAGES.filter(({ name }) => args.includes(name));
const files = args.filter((arg) => !options.includes(arg) && !named.some(({ name }) => name === arg));
const unknown = files.find((file) => !existsSync(file));
if (unknown) {
  console.error(`${unknown} is neither a file nor a stage (${STAGES.map(({ name }) => name).join(", ")}).`);
  process.exit(2);
}

// A models folder, even an empty one, keeps every job from downloading.
process.env.KAKUDAI_MODELS = resolve(process.env.KAKUDAI_MODELS || scratchFolder());
process.env.TSX_TSCONFIG_PATH = resolve("tests/tsconfig.json");

const tally = new Tally();
for (const stage of named.length > 0 ? named : STAGES.filter(({ onlyByName }) => !onlyByName)) {
  const own = files.filter((file) => stage.owns?.test(file) ?? named.length > 0);
  if (files.length > 0 && own.length === 0) continue;
  console.log(`\n== ${stage.name}`);
  const start = performance.now();
  try {
    await stage.run(tally, own, options);
  } catch (error) {
    console.error(error instanceof Error ? error.message : error);
    tally.failures.push(stage.name);
    if (stage.name === "build") break;
  }
  console.log(`== ${stage.name} took ${Math.round((performance.now() - start) / 1000)} s`);
}
console.log(`\n${tally.summary()}`);
process.exitCode = tally.failures.length > 0 || tally.passed + tally.skips.length === 0 ? 1 : 0;
