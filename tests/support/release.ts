import { spawnSync } from "node:child_process";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { cached, root, run } from "../../wasm/toolchain/system.mjs";
import { scratchFolder } from "./scratch.ts";

/** The site as that commit builds it, with the one core that the tests' browsers load. A shallow clone gives nothing. */
export async function buildOfRelease(commit: string): Promise<string | undefined> {
  if (spawnSync("git", ["cat-file", "-e", commit], { cwd: root }).status !== 0) return undefined;
  return cached(`site-${commit}`, (folder) => {
    const cwd = scratchFolder();
    const env = { ...process.env, TSX_TSCONFIG_PATH: undefined };
    run("git", ["clone", "--quiet", "--shared", "--no-checkout", root, cwd]);
    run("git", ["checkout", "--quiet", "--detach", commit], { cwd });
    run("npm", ["run", "--silent", "build", "--", "--quick", "relaxed"], { cwd, env, stdio: "pipe" });
    cpSync(join(cwd, "dist"), folder, { recursive: true });
  });
}
