// The doctest programs, as WebAssembly under Node and natively under the sanitizers.
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { basename, join } from "node:path";
import { promisify } from "node:util";
import pLimit from "p-limit";
import { nativeProject, wasmProject } from "../../wasm/toolchain/cmake.mjs";
import type { Stage, Tally } from "./tally.ts";

// Node 20 keeps relaxed SIMD behind a flag, which later versions reject.
const NODE_FLAGS =
  Number.parseInt(process.versions.node, 10) < 22 ? ["--experimental-wasm-relaxed-simd"] : [];

async function runProgram(tally: Tally, name: string, [command = "", ...args]: string[]): Promise<void> {
  const outcome: Error | { stdout: string } = await promisify(execFile)(
    command,
    [...args, "--no-intro", "--no-colors"],
    { timeout: 600_000, maxBuffer: 1 << 28 },
  ).catch((error) => error);
  // A failure carries the output too, and has standard error in its message.
  const stdout = "stdout" in outcome ? outcome.stdout : "";
  const [, passed = 0] = stdout.match(/test cases: *\d+ \| *(\d+) passed/) ?? [];
  const skips = [...stdout.matchAll(/MESSAGE: skipped: (.*)/g)];
  for (const [, reason = ""] of skips) tally.skip(name, reason);
  tally.passed += Math.max(0, Number(passed) - skips.length);
  if (!(outcome instanceof Error) && Number(passed) > 0) {
    console.log(`✔ ${name} (${passed} cases)`);
  } else {
    tally.failures.push(name);
    console.log(`✖ ${name}\n${stdout}${outcome instanceof Error ? outcome.message : ""}`);
  }
}

/** `--variant=NAME` picks one build. Other options go to doctest. */
function cppStage(platform: "wasm" | "native"): Stage {
  return async (tally, files, options) => {
    const variant = options.find((option) => option.startsWith("--variant="))?.split("=")[1];
    const project = await (platform === "wasm" ? wasmProject() : nativeProject());
    const programs = readFileSync(join(project.folder, "test-programs.txt"), "utf8")
      .trim()
      .split(";")
      .filter((name) => name && (!variant || name.endsWith(`-${variant}`)))
      .filter(
        (name) => files.length === 0 || files.some((file) => name.startsWith(`${basename(file, ".cpp")}-`)),
      );
    if (programs.length === 0) return;
    project.build(programs);
    await pLimit(availableParallelism()).map(programs, (name) => {
      const path = join(project.folder, name);
      const command = platform === "wasm" ? [process.execPath, ...NODE_FLAGS, `${path}.cjs`] : [path];
      return runProgram(tally, name, [...command, ...options]);
    });
  };
}

export const wasmStage = cppStage("wasm");
export const nativeStage = cppStage("native");
