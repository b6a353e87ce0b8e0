/** Finding the files that -i names. */

import {
  type BigIntStats,
  closeSync,
  openSync,
  readdirSync,
  readSync,
  realpathSync,
  statSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import type { FormatName } from "kakudai";
import type { ArchiveKind } from "kakudai/archive";
import { onDisk, pathOf } from "./paths.ts";

export interface Input {
  path: string;
  /** Its place in the output folder, still with its own extension. */
  relativePath: string;
  /** Found in a folder and not named by the user, so it may be no picture. */
  found: boolean;
  /** Where the user has named an archive. Those in a folder are skipped, like any other file that is no picture. */
  archive?: ArchiveKind;
  /** Where its content or its name is a video's. */
  video?: FormatName;
  /** Why a folder could not be listed. */
  error?: unknown;
}

/** Undefined for a path that cannot be reached. The error is reported later, when its task opens it. */
export function statusOf(path: string): BigIntStats | undefined {
  try {
    return statSync(onDisk(path), { bigint: true });
  } catch {
    return undefined;
  }
}

/** A file's first bytes. Empty where it cannot be read. The error is reported later, when its task opens it. */
export function startOf(path: string, length: number): Buffer<ArrayBuffer> {
  const start = Buffer.alloc(length);
  let file: number | undefined;
  try {
    file = openSync(onDisk(path), "r");
    return start.subarray(0, readSync(file, start));
  } catch {
    return Buffer.alloc(0);
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

export const identityOfStatus = ({ dev, ino }: BigIntStats) => `${dev}:${ino}`;

/** The same for every path to one file or folder, links included. */
export function identityOf(path: string): string | undefined {
  const status = statusOf(path);
  return status && identityOfStatus(status);
}

function realPathOf(path: string): string {
  return pathOf(realpathSync.native(onDisk(path), "buffer"));
}

/**
 * Where a file written to `path` lands: links are followed, and `..` leaves a folder that is yet to be made.
 * Checking and writing this one spelling keeps the two from meaning different files.
 */
export function destinationOf(path: string): string {
  if (dirname(path) === path) return realPathOf(path);
  const destination = join(destinationOf(dirname(path)), basename(path));
  try {
    return realPathOf(destination);
  } catch {
    return destination;
  }
}

/** Unlike `join`, it leaves `..` for the file system, which knows where a link leads. */
export const within = (folder: string, name: string) =>
  folder.includes("..") ? `${folder.replace(/\/$/, "")}/${name}` : join(folder, name);

/** Lists a tree in a fixed order, without hidden files. `avoided` has the identities of folders not to enter. */
export function walk(folder: string, relativeFolder: string, avoided: (string | undefined)[]): Input[] {
  let names: string[];
  try {
    names = readdirSync(onDisk(folder), "buffer")
      .map(pathOf)
      .filter((name) => !name.startsWith("."));
  } catch (error) {
    return [{ path: folder, relativePath: relativeFolder, found: false, error }];
  }
  const above = [...avoided, identityOf(folder)];
  return names.sort().flatMap((name) => {
    const [path, relativePath] = [within(folder, name), join(relativeFolder, name)];
    const status = statusOf(path);
    if (status?.isDirectory()) return above.includes(identityOf(path)) ? [] : walk(path, relativePath, above);
    return !status || status.isFile() ? [{ path, relativePath, found: true }] : [];
  });
}
