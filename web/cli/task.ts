/** Carrying one picture from its input to its output. */

import { constants, existsSync, openAsBlob } from "node:fs";
import { access, mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { addAbortSignal } from "node:stream";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import type { UpscaleOptions, UpscaleResult, Upscaler } from "kakudai";
import { writeAtomically } from "kakudai/node";
import { destinationOf, statusOf } from "./inputs.ts";
import { looksLikePicture, STANDARD_STREAM, type Task } from "./plan.ts";
import { describeError } from "./terminal.ts";

export type Outcome =
  | Omit<UpscaleResult, "blob">
  | { skipped: "output-exists" | "not-a-picture" }
  | { error: ReturnType<typeof describeError> };

/** Enough to tell a format by, without reading the whole of a film that lies among the pictures. */
const SIGNATURE_BYTES = 4096;

/** A file in a folder that is a picture neither by name nor by content. */
async function isBystander({ path, found }: Task, upscaler: Upscaler): Promise<boolean> {
  if (!found || looksLikePicture(path)) return false;
  const start = (await openAsBlob(path)).slice(0, SIGNATURE_BYTES);
  if (start.size === 0) return true;
  return upscaler.inspect(await start.arrayBuffer()).then(
    () => false,
    (error) => describeError(error).code === "unsupported-format",
  );
}

async function read(path: string, signal: AbortSignal): Promise<File> {
  if (path !== STANDARD_STREAM) return new File([new Uint8Array(await readFile(path, { signal }))], path);
  return new File([new Uint8Array(await buffer(addAbortSignal(signal, process.stdin)))], "standard input");
}

/** Finds out before the long work, and not after it, whether the output can be written. */
async function openOutput(output: string): Promise<(blob: Blob) => Promise<void>> {
  if (output === STANDARD_STREAM) return (blob) => pipeline(blob.stream(), process.stdout, { end: false });
  const path = destinationOf(output);
  const status = statusOf(path);
  // A pipe or a device such as /dev/null is to be written to, and a link followed: neither is replaced.
  if (status && !status.isFile()) return (blob) => writeFile(path, blob.stream());
  await mkdir(dirname(path), { recursive: true });
  await access(dirname(path), constants.W_OK);
  return (blob) => writeAtomically(path, blob.stream());
}

export async function runTask(
  task: Task,
  upscaler: Upscaler,
  { skipExisting, ...options }: UpscaleOptions & { signal: AbortSignal; skipExisting?: boolean },
): Promise<Outcome> {
  const cannotWrite = (error: unknown): never => {
    const { code, message } = describeError(error);
    throw Object.assign(new Error(`${task.output} cannot be written: ${message}`), { code });
  };
  try {
    if (task.error) throw task.error;
    if (skipExisting && existsSync(destinationOf(task.output))) return { skipped: "output-exists" };
    if (await isBystander(task, upscaler)) return { skipped: "not-a-picture" };
    const picture = await read(task.path, options.signal);
    const write = await openOutput(task.output).catch(cannotWrite);
    const { blob, ...result } = await upscaler.upscale(picture, { ...options, format: task.format });
    await write(blob).catch(cannotWrite);
    return result;
  } catch (error) {
    return { error: describeError(error) };
  }
}
