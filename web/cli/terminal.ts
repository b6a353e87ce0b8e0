/** Messages for the user. They go to standard error, which leaves standard output to pictures and JSON. */

import { type ErrorReason, KakudaiError } from "kakudai";

/** A command line that cannot be carried out. Nothing has been written. */
export class UsageError extends Error {}

/** A library error's stable code, or a system error's, such as ENOSPC. */
export function describeError(error: unknown): { code: string; reason?: ErrorReason; message: string } {
  const { code = "internal", message = String(error) } = error as NodeJS.ErrnoException;
  return { code, reason: error instanceof KakudaiError ? error.reason : undefined, message };
}

/** A file's name may hold control and direction characters, which must not steer the terminal. Valid JSON stays so. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\p{Cs}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu,
    (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

export function printLine(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}
