// The set-up's way to download. curl follows the user's proxy, which Node's own fetch does not.
import { spawnSync } from "node:child_process";
import { withRetries } from "../../web/lib/api/retries.mjs";
import { findOnPath } from "./system.mjs";

const SILENCE_SECONDS = "30";

/** curl's exit statuses for a connection that was made and then lost. */
const RESETS = [16, 18, 52, 55, 56, 92];

/**
 * curl's own --retry leaves out resets, or else also repeats what cannot pass, such as a refused connection.
 * @param {string} url
 * @param {string} file
 */
function attempt(url, file) {
  const patience = [
    "--connect-timeout",
    SILENCE_SECONDS,
    "--speed-time",
    SILENCE_SECONDS,
    "--speed-limit",
    "1",
  ];
  const { status, stdout, stderr } = spawnSync(
    "curl",
    ["--silent", "--show-error", "--location", ...patience, "--dump-header", "-", "--output", file, url],
    { encoding: "utf8" },
  );
  // A proxy's tunnel and each redirect have headers of their own.
  const headers = stdout.trim().split("\r\n\r\n").at(-1) ?? "";
  const answer = Number(headers.split(" ")[1]);
  if (answer >= 400) {
    const retryAfter = /^retry-after:(.*)/im.exec(headers)?.[1];
    throw Object.assign(new Error(`the server answered ${answer}`), { status: answer, retryAfter });
  }
  if (status !== 0) {
    const reason = stderr.trim() || "curl was stopped";
    throw Object.assign(new Error(reason), RESETS.includes(Number(status)) && { code: "ECONNRESET" });
  }
}

/**
 * Saves what is at `url` as `file`. A failure's message is the bare reason.
 * @param {string} url
 * @param {string} file
 */
export async function download(url, file) {
  if (!findOnPath("curl")) throw new Error("curl is needed, and is not installed");
  console.error(`Downloading ${url}`);
  await withRetries(() => attempt(url, file), {
    onRetry: ({ reason, seconds }) => console.error(`${reason}. Trying again in ${Math.ceil(seconds)} s.`),
  });
}
