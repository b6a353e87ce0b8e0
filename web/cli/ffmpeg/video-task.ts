/** Carrying one video from its input to its output. */

import { createHash } from "node:crypto";
import { createReadStream, type PathLike } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname } from "node:path";
import { Readable } from "node:stream";
import type { FramesResult, ModelName, Upscaler, UserModel } from "kakudai";
import { writeAtomically } from "kakudai/node";
import { version } from "../../../package.json";
import { type Extra, wouldDrop } from "../../lib/video/pipeline/extras.ts";
import {
  type Codec,
  type Container,
  checkVideoOptions,
  pickShared,
  type VideoOptions,
} from "../../lib/video/pipeline/options.ts";
import { upscaleInParts } from "../../lib/video/pipeline/parts.ts";
import { nothingWithin } from "../../lib/video/pipeline/times.ts";
import { isCopied, resultOfCopy } from "../../lib/video/pipeline/unchanged.ts";
import { statusOf } from "../inputs.ts";
import { onDisk } from "../paths.ts";
import { decode } from "./decode.ts";
import { chooseEncoder, startPart, timingOf } from "./encode.ts";
import { JOINED, join, sortStreams } from "./join.ts";
import { countFrames, probe } from "./probe.ts";
import { pathForPrograms } from "./programs.ts";
import { WorkFolder } from "./work-folder.ts";

export interface VideoOutcome extends FramesResult {
  container: Container;
  codec: Codec;
  dropped: Extra[];
  /** The frames that an earlier, stopped command had finished. */
  resumedFrames: number;
}

/** A file's path, or what writes to a pipe or a device. */
export type Destination = string | ((content: ReadableStream<Uint8Array>) => Promise<void>);

const streamOf = (path: PathLike) => Readable.toWeb(createReadStream(path)) as ReadableStream;

/** A user's model is known by its content. */
async function identityOf(model: ModelName | UserModel): Promise<unknown> {
  if (typeof model !== "object") return model;
  const files = Object.values(model).filter((value) => value instanceof Blob);
  const content = new Uint8Array(await new Blob(files).arrayBuffer());
  return [model, createHash("sha256").update(content).digest("hex")];
}

export async function upscaleVideoFile(
  upscaler: Upscaler,
  path: string,
  destination: Destination,
  { container, isSourceContainer }: { container: Container; isSourceContainer: boolean },
  options: VideoOptions & { signal: AbortSignal },
): Promise<VideoOutcome> {
  const { signal } = options;
  checkVideoOptions(options);
  const span = { start: options.start ?? 0, end: options.end ?? Number.POSITIVE_INFINITY };
  const video = await probe(pathForPrograms(path), signal);
  const { width, height, orientation = 1, pixelAspect } = video.form;
  const upright = orientation > 4 ? { width: height, height: width } : { width, height };
  if (isSourceContainer && isCopied({ ...upright, pixelAspect }, options)) {
    const { frames } = await countFrames(video, span, signal);
    const content = streamOf(onDisk(path));
    await (typeof destination === "string"
      ? writeAtomically(onDisk(destination), content)
      : destination(content));
    const codec = video.picture.codec_name as Codec;
    return { ...resultOfCopy(upscaler, upright, frames), container, codec, dropped: [], resumedFrames: 0 };
  }
  const [encoder, count] = await Promise.all([
    chooseEncoder(video, container, options),
    countFrames(video, span, signal),
  ]);
  const end = Math.min(span.end, count.end);
  if (span.start >= end) throw nothingWithin(span, count.end);
  const encoding = { ...encoder, ...timingOf(video, count) };

  const { size, mtimeNs } = statusOf(path)!;
  const shared = {
    ...pickShared(options),
    model: await Promise.all([options.model ?? []].flat().map(identityOf)),
    signal: undefined,
  };
  const job = [version, video.libraryVersion, basename(path), `${size} ${mtimeNs}`, span, encoding, shared];
  const isFile = typeof destination === "string";
  const folder = isFile
    ? new WorkFolder(dirname(destination), basename(destination), job)
    : new WorkFolder(tmpdir(), `${process.pid}`, job);
  const joining = { video, container, folder, options };
  const finished = await folder.open();
  try {
    const { carried, lost } = await sortStreams(joining);
    if (lost.length > 0 && !options.dropUnsupported) {
      const fitsMkv = container !== "mkv" && lost.every(({ kind }) => kind !== "transparency");
      throw wouldDrop(lost, `${fitsMkv ? "Write an .mkv, or allow" : "Allow"} that with --drop-unsupported.`);
    }
    const result = await upscaleInParts({
      upscaler,
      options,
      depth: encoding.depth,
      span,
      frames: Math.max(count.frames, 1),
      finished,
      decode: (from) => decode(video, from, signal),
      startPart: (index, first) => startPart(encoding, folder, index, first, signal),
    });
    options.onProgress?.({ stage: "encode", fraction: 0 });
    await join(joining, carried, { parts: await folder.open(), span, end });
    if (isFile) await folder.settle(JOINED, onDisk(destination));
    else await destination(streamOf(folder.pathOf(folder.unfinishedName(JOINED))));
    await folder.removeAll();
    const resumedFrames = finished.reduce((sum, { frames }) => sum + frames, 0);
    return { ...result, container, codec: encoding.codec, dropped: lost, resumedFrames };
  } catch (error) {
    if (!isFile || (await folder.open()).length === 0) await folder.remove();
    throw error;
  }
}
