// What the set-up needs of the machine. This folder runs before `npm install`, so it uses only Node itself.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readlinkSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export const root = resolve(import.meta.dirname, "../..");

/** Shared by every clone of this user. */
export const cacheFolder = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "kakudai");

// curl, and git and conda through it, read this one variable only in lower case.
if (process.env.HTTP_PROXY) process.env.http_proxy ||= process.env.HTTP_PROXY;

/** @param {string[]} names  Candidates, best first. */
export function findOnPath(...names) {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

/** @param {string[]} folders */
export function pathWith(...folders) {
  return [...folders, process.env.PATH].join(delimiter);
}

/**
 * Runs a command to its end, and throws if it fails. Its output goes to standard error, which keeps the
 * standard output of `npm pack --json` clean, unless `stdio` asks for it to be returned.
 * @param {string} command
 * @param {string[]} args
 * @param {import("node:child_process").SpawnSyncOptions} [options]
 */
export function run(command, args, options = {}) {
  const result = spawnSync(command, args, { cwd: root, stdio: ["ignore", 2, 2], ...options });
  if (result.status !== 0) {
    const cause = result.error?.message ?? `${result.stdout ?? ""}${result.stderr ?? ""}`;
    throw new Error(`Failed: ${[command, ...args].join(" ")}\n${cause}`.trim());
  }
  return String(result.stdout ?? "");
}

/**
 * Short enough for a folder's name.
 * @param {string} text
 */
export const digestOf = (text) => createHash("sha256").update(text).digest("hex").slice(0, 12);

/** The locks that this process holds. Any other with its id was left by an earlier process. */
const heldLocks = new Set();

/** @param {string} lock */
function isHeld(lock) {
  try {
    const holder = Number(readlinkSync(lock));
    // Signal 0 only asks whether the process exists.
    return holder === process.pid ? heldLocks.has(lock) : process.kill(holder, 0);
  } catch {
    return false;
  }
}

/**
 * A lock is a symbolic link to its holder's process id, as making one is atomic. Returns what releases it.
 * @param {string} lock
 */
async function acquire(lock) {
  for (;;) {
    try {
      symlinkSync(String(process.pid), lock);
      break;
    } catch (error) {
      if (/** @type {NodeJS.ErrnoException} */ (error).code !== "EEXIST") throw error;
    }
    if (isHeld(lock)) console.error(`Waiting for the process that ${lock} names`);
    while (isHeld(lock)) await sleep(200);
    // Where its holder was killed.
    rmSync(lock, { force: true });
  }
  heldLocks.add(lock);
  return () => {
    heldLocks.delete(lock);
    rmSync(lock, { force: true });
  };
}

/**
 * Returns a folder of the cache, which `install` creates unless an earlier run got to the end of that. It is filled
 * in place, under a lock, because conda's and Python's environments cannot be moved.
 * @param {string} name
 * @param {(folder: string) => unknown} install
 */
export async function cached(name, install) {
  const folder = join(cacheFolder, name);
  const stamp = join(folder, ".complete");
  if (existsSync(stamp)) return folder;
  mkdirSync(cacheFolder, { recursive: true });
  const release = await acquire(`${folder}.lock`);
  try {
    if (existsSync(stamp)) return folder;
    console.error(`Installing ${name} into ${cacheFolder}`);
    rmSync(folder, { recursive: true, force: true });
    await install(folder);
    writeFileSync(stamp, "");
    return folder;
  } finally {
    release();
  }
}
