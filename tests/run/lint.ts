// Formatters, linters and type checkers, on the given files or on all.
import { existsSync } from "node:fs";
import { checkersEnvironment } from "../../wasm/toolchain/checkers.mjs";
import { run } from "../../wasm/toolchain/system.mjs";
import { buildCoreTypes } from "../../web/build/cores.ts";
import type { Stage } from "./tally.ts";

/** The project's files below `paths`, committed or not. */
export function projectFiles(paths: string[]): string[] {
  const list = run("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", ...paths], {
    stdio: "pipe",
  });
  return list.split("\0").filter(existsSync);
}

/** `--fix` rewrites the files. */
export const lintStage: Stage = async (tally, paths, options) => {
  const fix = options.includes("--fix");
  const env = await checkersEnvironment();
  const files = projectFiles(paths);
  const check = async (pattern: RegExp, command: string, args: string[]) => {
    const matching = files.filter((file) => pattern.test(file));
    if (matching.length === 0) return;
    await tally.check([command, ...args].join(" "), () => run(command, [...args, ...matching], { env }));
  };
  await check(/\.(cpp|h)$/, "clang-format", fix ? ["-i"] : ["--dry-run", "--Werror"]);
  await check(/\.(tsx?|m?js|json|css)$/, "biome", [
    "check",
    "--error-on-warnings",
    ...(fix ? ["--write"] : []),
  ]);
  await check(/\.py$/, "ruff", ["format", ...(fix ? [] : ["--check"])]);
  await check(/\.py$/, "ruff", ["check", ...(fix ? ["--fix"] : [])]);
  await check(/^(?!tests\/).*\.py$/, "mypy", []);
  if (paths.length === 0) await tally.check("tsc", () => buildCoreTypes().then(() => run("tsc", [])));
};
