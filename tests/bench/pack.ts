// Packs the `gpu` and `threads` sections with all that they need, for a Linux machine with no network and no Node.
import { cpSync, mkdirSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { build } from "esbuild";
import { run } from "../../wasm/toolchain/system.mjs";
import { filesIn } from "../../web/build/dist.ts";
import { distFolder, root, testData, testModel } from "../support/data.ts";
import { lavapipePrefix } from "../support/lavapipe.ts";
import { scratchFolder } from "../support/scratch.ts";
import { need } from "./need.ts";
import { NODE_INPUTS } from "./node-inputs.ts";

const MOST_BYTES = 60e6;
const LIBRARY = /^(kakudai\.js|worker\.js|core-(relaxed|simd)\.|webgpu|ort-webgpu|lite\/scale2x|LICENSES)/;
const SCRIPT = `#!/bin/sh
here=$(cd "$(dirname "$0")" && pwd)
export KAKUDAI_MODELS="$here/models" KAKUDAI_TEST_DATA="$here/data" LD_LIBRARY_PATH="$LD_LIBRARY_PATH:$here/lib"
exec "$here/node" "$here/tests/bench/run.mjs" "$@"
`;

export async function pack(archive: string): Promise<void> {
  const folder = join(scratchFolder(), "kakudai-bench");
  const copy = (from: string, to: string) => {
    mkdirSync(dirname(join(folder, to)), { recursive: true });
    cpSync(realpathSync(from), join(folder, to));
  };
  copy(process.execPath, "node");
  copy(join((await lavapipePrefix())!, "lib/libvulkan.so.1"), "lib/libvulkan.so.1");
  for (const file of ["package.json", "index.js", `dist/linux-${process.arch}/dawn.node`]) {
    copy(join(root, "node_modules/webgpu", file), `node_modules/webgpu/${file}`);
  }
  for (const file of filesIn(join(distFolder, "lib")).filter((name) => LIBRARY.test(name))) {
    copy(join(distFolder, "lib", file), `dist/lib/${file}`);
  }
  for (const file of NODE_INPUTS.models) copy(need(testModel(file)), `models/${file}`);
  for (const file of NODE_INPUTS.data) copy(need(testData(file)), `data/${file}`);
  // Under the package's own name, "kakudai" resolves to dist/.
  copy(join(root, "package.json"), "package.json");
  await build({
    entryPoints: [join(import.meta.dirname, "packed-run.ts")],
    outfile: join(folder, "tests/bench/run.mjs"),
    bundle: true,
    format: "esm",
    platform: "node",
    external: ["kakudai", "webgpu"],
    tsconfig: join(root, "tests/tsconfig.json"),
  });
  writeFileSync(join(folder, "run.sh"), SCRIPT, { mode: 0o755 });
  run("tar", ["-cJf", archive, "-C", dirname(folder), "kakudai-bench"], {
    env: { ...process.env, XZ_OPT: "-T0" },
  });
  const { size } = statSync(archive);
  console.log(`${archive} has ${(size / 1e6).toFixed(1)} MB. Unpack it and run kakudai-bench/run.sh.`);
  if (size > MOST_BYTES) throw new Error(`That is over ${MOST_BYTES / 1e6} MB.`);
}
