/** Runs the `ffmpeg` and `ffprobe` on PATH. */

import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { isAbsolute, join } from "node:path";
import { text } from "node:stream/consumers";
import { formats, KakudaiError } from "kakudai";
import { isEscaped, onDisk } from "../paths.ts";

type Program = "ffmpeg" | "ffprobe";

/** ffmpeg's demuxers for the table's videos. Others, such as playlists, could make it open further files. */
const DEMUXERS = Object.entries(formats)
  .flatMap(([name, { kind }]) => (kind === "video" ? name.replace("mkv", "matroska") : []))
  .join();

export function needsFfmpeg(problem: string): KakudaiError {
  return new KakudaiError(
    "unsupported-platform",
    `Video needs ffmpeg and ffprobe 5.1 or later on PATH, and ${problem}. Install them with "sudo apt install ffmpeg", ` +
      '"brew install ffmpeg" or "winget install ffmpeg".',
    { reason: "no-ffmpeg" },
  );
}

/** A path that a program can be given. Arguments must be UTF-8, so any other name is reached through a link. */
export function pathForPrograms(path: string): string {
  // Not `resolve`, which would take `..` for the folder above a link.
  const absolute = isAbsolute(path) ? path : `${process.cwd()}/${path}`;
  if (!isEscaped(absolute)) return absolute;
  const folder = mkdtempSync(join(tmpdir(), "kakudai-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  symlinkSync(onDisk(absolute), join(folder, "link"));
  return join(folder, "link");
}

/** With the protocol spelled out, no name is read as an option or an address. */
export const inputArguments = (path: string) => [
  ...["-protocol_whitelist", "file", "-format_whitelist", DEMUXERS],
  ...["-i", `file:${path}`],
];

export interface Running {
  child: ChildProcessWithoutNullStreams;
  /** Whether it succeeded. It rejects if it could not start, or the job was interrupted. */
  ended: Promise<boolean>;
}

export function start(program: Program, args: string[], signal: AbortSignal, cwd?: string): Running {
  const quiet = [
    "-hide_banner",
    "-v",
    "error",
    ...(program === "ffmpeg" ? ["-nostdin", "-nostats", "-y"] : []),
  ];
  const env = { ...process.env, AV_LOG_FORCE_NOCOLOR: "1", SVT_LOG: "1" };
  const child = spawn(program, [...quiet, ...args], { signal, killSignal: "SIGKILL", cwd, env });
  // A program that has failed closes its input. Its status and its log tell why.
  child.stdin.on("error", () => undefined);
  const ended = new Promise<boolean>((resolve, reject) => {
    child.on("error", (error: NodeJS.ErrnoException) =>
      reject(error.code === "ENOENT" ? needsFfmpeg(`${program} was not found`) : error),
    );
    child.on("close", (status) => resolve(status === 0));
  });
  ended.catch(() => undefined);
  return { child, ended };
}

/** A log's first line, which has the cause, without the address of the part that wrote it. */
export const causeIn = (log: string) =>
  log
    .trim()
    .split("\n")[0]!
    .replace(/^(\[[^\]]*\] )+/, "")
    .replace(/^file:.*: /, "")
    .replace(/[.!\s]+$/, "");

export function ffmpegFailed(doing: string, log: string): Error {
  const message = `ffmpeg could not ${doing}: ${causeIn(log) || "it was stopped"}.`;
  if (/No space left|quota exceeded/.test(log)) return Object.assign(new Error(message), { code: "ENOSPC" });
  return new KakudaiError("backend-failed", message);
}

export async function run(program: Program, args: string[], signal: AbortSignal, cwd?: string) {
  const { child, ended } = start(program, args, signal, cwd);
  const [succeeded, output, log] = await Promise.all([ended, text(child.stdout), text(child.stderr)]);
  return { succeeded, output, log };
}
