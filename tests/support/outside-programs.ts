// Programs that judge our files. `.ci/run` installs them; a test that needs one skips where it is absent.
import { execFileSync } from "node:child_process";
import { findOnPath } from "../../wasm/toolchain/system.mjs";

function outsideProgram(name: string, ...otherNames: string[]) {
  const path = findOnPath(name, ...otherNames);
  return {
    path: path ?? name,
    skip: path ? (false as const) : `needs ${name} on PATH`,
    /** Gives its standard output, and throws if it fails. */
    run: (args: string[], input?: Uint8Array): Buffer =>
      execFileSync(path ?? name, args, { input, maxBuffer: 1 << 30, stdio: "pipe" }),
  };
}

export const exiftool = outsideProgram("exiftool");
export const ffprobe = outsideProgram("ffprobe");
export const ffmpeg = outsideProgram("ffmpeg");
export const sevenZip = outsideProgram("7z", "7zz");
