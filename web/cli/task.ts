/** Carrying one picture, archive or video from its input to its output. */

import { constants, existsSync } from "node:fs";
import { access, mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { pipeline } from "node:stream/promises";
import { formatOfName, type UpscaleOptions, type UpscaleResult, type Upscaler } from "kakudai";
import { type ArchiveKind, type ArchiveResult, upscaleArchive } from "kakudai/archive";
import { writeAtomically } from "kakudai/node";
import type { VideoOptions } from "../lib/video/pipeline/options.ts";
import { isContainer } from "../lib/video/pipeline/options.ts";
import { upscaleVideoFile, type VideoOutcome } from "./ffmpeg/video-task.ts";
import { destinationOf, startOf, statusOf } from "./inputs.ts";
import { SIGNATURE_BYTES, withArchiveKind } from "./kinds.ts";
import { containerFor, looksLikePicture } from "./names.ts";
import { onDisk, STANDARD_STREAM } from "./paths.ts";
import { openArchive, readPicture } from "./read-input.ts";
import type { Task } from "./task-list.ts";
import { describeError } from "./terminal.ts";

export type Outcome =
  | Omit<UpscaleResult, "blob">
  | ArchiveResult
  | VideoOutcome
  | { skipped: "output-exists" | "not-a-picture"; archive?: ArchiveKind }
  | { error: ReturnType<typeof describeError> };

export type TaskOptions = UpscaleOptions & VideoOptions & { signal: AbortSignal; skipExisting?: boolean };

type Write = (content: ReadableStream<Uint8Array>) => Promise<void>;

/** A file in a folder that is a picture neither by name nor by content. */
async function isNoPicture({ path, found }: Task, upscaler: Upscaler): Promise<boolean> {
  if (!found || looksLikePicture(path)) return false;
  const start = startOf(path, SIGNATURE_BYTES);
  if (start.length === 0) return statusOf(path)?.size === 0n;
  return upscaler.inspect(start).then(
    () => false,
    (error) => describeError(error).reason === "not-a-picture",
  );
}

async function makeFolder(folder: string): Promise<void> {
  const refuse = (error: unknown) => {
    // Node says ENOENT for a folder that a read-only file system will not make.
    const { code } = describeError(error);
    if (!["ENOENT", "EACCES", "EROFS", "EPERM"].includes(code)) throw error;
    throw Object.assign(new Error(`the folder ${folder} is read-only, or in one that is`), {
      code: code === "ENOENT" ? "EROFS" : code,
    });
  };
  if (!statusOf(folder)) {
    await makeFolder(dirname(folder));
    await mkdir(onDisk(folder)).catch((error) => statusOf(folder) ?? refuse(error));
  }
  if (!statusOf(folder)?.isDirectory())
    throw Object.assign(new Error(`${folder} is not a folder`), { code: "ENOTDIR" });
  await access(onDisk(folder), constants.W_OK).catch(refuse);
}

/** Finds out before the long work, and not after it, whether the output can be written. */
async function openOutput({ output, protectInputs }: Task): Promise<Write> {
  if (output === STANDARD_STREAM) return (content) => pipeline(content, process.stdout, { end: false });
  const path = destinationOf(output);
  const status = statusOf(path);
  // A pipe or a device such as /dev/null is to be written to, and a link followed: neither is replaced.
  if (status && !status.isFile()) return (content) => writeFile(onDisk(path), content);
  await makeFolder(dirname(path));
  // A folder that was just made may have given a link a target.
  protectInputs();
  return (content) => writeAtomically(onDisk(path), content);
}

/** Puts the output's name into a system error such as ENOSPC. The library's errors pass through unchanged. */
function naming(output: string): (error: unknown) => never {
  return (error) => {
    const { code, message } = describeError(error);
    if (!/^E[A-Z]+$/.test(code)) throw error;
    throw Object.assign(new Error(`${output} cannot be written: ${message}`), { code });
  };
}

export async function runTask(
  task: Task,
  upscaler: Upscaler,
  { skipExisting, ...all }: TaskOptions,
): Promise<Outcome> {
  const { codec, start, end, dropUnsupported, ...given } = all;
  const options = { ...given, format: task.format };
  const cannotWrite = naming(task.output);
  try {
    if (task.error) throw task.error;
    if (skipExisting && existsSync(onDisk(destinationOf(task.output)))) return { skipped: "output-exists" };
    if (task.video) {
      const write = await openOutput(task).catch(cannotWrite);
      const named = formatOfName(task.output);
      const container = isContainer(named) ? named : containerFor(task.video);
      const path = task.output === STANDARD_STREAM ? undefined : destinationOf(task.output);
      const destination = path && (statusOf(path)?.isFile() ?? true) ? path : write;
      return await upscaleVideoFile(
        upscaler,
        task.path,
        destination,
        { container, isSourceContainer: container === task.video },
        all,
      ).catch(cannotWrite);
    }
    if (await isNoPicture(task, upscaler))
      return { skipped: "not-a-picture", archive: (await withArchiveKind(task)).archive };
    if (task.archive) {
      const archive = await openArchive(task.path);
      const write = await openOutput(task).catch(cannotWrite);
      const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>();
      const making = upscaleArchive(upscaler, archive, writable, options);
      // A failure on either side reaches the other through the stream, and the writer cleans up after it.
      making.catch(() => undefined);
      await write(readable).catch(cannotWrite);
      return await making;
    }
    const { picture, notices } = await readPicture(task.path, options.signal);
    const write = await openOutput(task).catch(cannotWrite);
    const { blob, ...result } = await upscaler.upscale(picture, options);
    await write(blob.stream()).catch(cannotWrite);
    return { ...result, notices: [...notices, ...result.notices] };
  } catch (error) {
    // Sound files use the containers of video.
    if (task.found && task.video && describeError(error).reason === "not-a-picture")
      return { skipped: "not-a-picture" };
    return { error: describeError(error) };
  }
}
