import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { cached, cacheFolder, findOnPath, run } from "./system.mjs";

export const conda = process.env.MAMBA_EXE ?? findOnPath("micromamba", "mamba", "conda");

const OPTIONS = ["--yes", "--quiet", "--override-channels", "--channel", "conda-forge"];

/** @param {string} wanted */
export function condaOffers(wanted) {
  return (
    spawnSync(String(conda), [
      "create",
      "--dry-run",
      ...OPTIONS,
      "--prefix",
      join(cacheFolder, "trial"),
      wanted,
    ]).status === 0
  );
}

/**
 * Returns the prefix of a cached environment of conda-forge packages. Needs `conda`.
 * @param {string} name
 * @param {string[]} packages
 */
export function condaEnvironment(name, packages) {
  return cached(name, (prefix) =>
    run(String(conda), ["create", ...OPTIONS, "--prefix", prefix, ...packages]),
  );
}
