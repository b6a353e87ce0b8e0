/** Every cause of failure. The codes are stable; docs/api.md gives each one's remedy. */
export const errorCodes = [
  "bad-option",
  "bad-picture",
  "unsupported-format",
  "too-large",
  "bad-model",
  "unsupported-model",
  "model-missing",
  "download-failed",
  "load-failed",
  "unsupported-platform",
  "backend-failed",
  "out-of-memory",
  "crashed",
  "disposed",
  "internal",
] as const;

export type ErrorCode = (typeof errorCodes)[number];

/** Tell apart the causes that share a code. They are as stable as the codes, and more may be added. */
export const errorReasons = [
  "not-a-picture",
  "picture-not-read",
  "archive-not-read",
  "compression-not-read",
  "password",
  "no-pictures",
  "fixed-by-book",
  "codec-missing",
  "interlaced",
  "would-drop",
  "no-ffmpeg",
] as const;

export type ErrorReason = (typeof errorReasons)[number];

export class KakudaiError extends Error {
  override readonly name = "KakudaiError";
  readonly code: ErrorCode;
  /** Undefined where the code says all that a program can act on. */
  readonly reason: ErrorReason | undefined;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions & { reason?: ErrorReason }) {
    super(message, options);
    this.code = code;
    this.reason = options?.reason;
  }
}

export function hasCode(thrown: unknown, ...codes: ErrorCode[]): thrown is KakudaiError {
  return thrown instanceof KakudaiError && codes.includes(thrown.code);
}

/** The text of anything thrown. Node's error for a host with several addresses has none of its own. */
export function messageOf(thrown: unknown): string {
  if (!(thrown instanceof Error)) return String(thrown);
  const parts = thrown instanceof AggregateError ? thrown.errors.map(messageOf) : [];
  return thrown.message || parts.join(", ") || thrown.name;
}

/** Runs `work`, and puts the name of the file that it is about before any KakudaiError's message. */
export async function naming<T>(name: string | undefined, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!name || !(error instanceof KakudaiError)) throw error;
    throw new KakudaiError(error.code, `${name}: ${error.message}`, { reason: error.reason });
  }
}

export function badOption(message: string): KakudaiError {
  return new KakudaiError("bad-option", message);
}

const fileNameOf = (url: string) =>
  url
    .replace(/[?#].*/, "")
    .split("/")
    .at(-1);

/** The start of a message about a model's file. */
export function downloadProblem(url: string, thrown: unknown): string {
  return `The file ${fileNameOf(url)} could not be downloaded: ${messageOf(thrown)} (${url}).`;
}

export function loadFailure(url: string, cause: string): KakudaiError {
  return new KakudaiError(
    "load-failed",
    `The file ${fileNameOf(url)} could not be loaded: ${cause} (${url}). Check the connection, and that all of the library's files are in place.`,
  );
}

export function outOfMemory(): KakudaiError {
  return new KakudaiError(
    "out-of-memory",
    "There is not enough memory. Try a smaller tile, picture or scale, or PNG as the format.",
  );
}

export function crashed(cause: string): KakudaiError {
  return new KakudaiError("crashed", `The upscaler crashed (${cause}). It restarts itself, so try again.`);
}

/** Gives whatever was thrown its code. */
export function classify(thrown: unknown): KakudaiError {
  if (thrown instanceof KakudaiError) return thrown;
  // After a crash, freeing an object fails too, and `using` then wraps the error that matters.
  if (thrown instanceof Error && "suppressed" in thrown) return classify(thrown.suppressed);
  // This is how Emscripten leaves a wait for a thread that has crashed.
  if (thrown === "unwind") return crashed("a thread stopped");
  if (thrown instanceof WebAssembly.RuntimeError) return crashed(thrown.message);
  // Engines have no common type for a failed allocation.
  if (/out of memory|allocation failed|could not allocate/i.test(messageOf(thrown))) return outOfMemory();
  return new KakudaiError("internal", `Kakudai has a fault; please report it: ${messageOf(thrown)}`);
}
