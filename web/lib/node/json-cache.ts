import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { cacheFolder } from "./models-folder.ts";
import { writeAtomically } from "./write-atomically.ts";

/** A folder of the user's cache. It only saves work, so one that is absent, damaged or full is no failure. */
export function jsonCache<T>(name: string) {
  const fileOf = (path: string) => join(cacheFolder(), name, `${path}.json`);
  return {
    read: (path: string): Promise<T | undefined> =>
      readFile(fileOf(path), "utf8")
        .then(JSON.parse)
        .catch(() => undefined),
    write: (path: string, value: T) =>
      writeAtomically(fileOf(path), JSON.stringify(value)).catch(() => undefined),
    remove: () => rm(join(cacheFolder(), name), { recursive: true }).catch(() => undefined),
  };
}
