/** The one way in which the library and the service worker download a file. */

import { whenAborted } from "./abort.ts";
import type { Transfer } from "./model-store.ts";
import { isOffline, OFFLINE } from "./platform.ts";
import { withRetries } from "./retries.mjs";

export const SILENCE_SECONDS = 30;
/**
 * Each picture of a batch asks for the same file. So after a long failure, the file gets only one brief attempt
 * for a while, which is enough for a server that is back.
 */
const BRIEF_SILENCE_SECONDS = 2;
const BRIEF_FOR_MILLISECONDS = 120_000;

/** The server answered, but not with the file. */
export class NotServed extends Error {
  /** A "page" is a sign-in page, or the start page that some hosts send for any unknown address. */
  readonly kind: "absent" | "refused" | "page";

  constructor(kind: NotServed["kind"], reason: string) {
    super(reason);
    this.kind = kind;
  }
}

export type Fetch = (url: string, options: { signal: AbortSignal; cache: RequestCache }) => Promise<Response>;

export type Receive = typeof receive;

export interface ReceiveOptions extends Partial<Transfer> {
  /** A network that drops packets gives no error, so this much silence counts as one. */
  silenceSeconds?: number;
  maxBytes?: number;
  cache?: RequestCache;
  send?: Fetch;
  /** For a caller that passes the file on as it comes. It gets one attempt, as what it passed on cannot be recalled. */
  onChunk?(chunk: Uint8Array<ArrayBuffer>): void;
}

/** By address: when it ended, and how many bytes had come. */
const longFailures = new Map<string, { at: number; count: number }>();

/** A failure's message is the bare reason, for the caller to put in context. */
export async function receive(url: string, options: ReceiveOptions = {}): Promise<Uint8Array<ArrayBuffer>> {
  const { silenceSeconds = SILENCE_SECONDS, maxBytes = Number.POSITIVE_INFINITY, signal } = options;
  const { cache = "default", send = fetch } = options;
  const failure = longFailures.get(url);
  const isBrief = failure !== undefined && performance.now() - failure.at < BRIEF_FOR_MILLISECONDS;
  let count = 0;
  let wasLong = false;

  async function attempt(): Promise<Uint8Array<ArrayBuffer>> {
    const connection = new AbortController();
    const stopListening = whenAborted(signal, () => connection.abort(signal?.reason));
    let silence: ReturnType<typeof setTimeout> | undefined;
    const awaitMore = () => {
      const seconds = isBrief && count <= failure.count ? BRIEF_SILENCE_SECONDS : silenceSeconds;
      clearTimeout(silence);
      silence = setTimeout(() => {
        wasLong ||= seconds === silenceSeconds;
        connection.abort(new Error(`no answer for ${seconds} seconds`));
      }, seconds * 1000);
    };
    let reader: ReadableStreamDefaultReader<Uint8Array<ArrayBuffer>> | undefined;
    try {
      count = 0;
      awaitMore();
      reader = bodyOf(await send(url, { signal: connection.signal, cache }), url).getReader();
      awaitMore();
      const chunks: Uint8Array<ArrayBuffer>[] = [];
      for (let part = await reader.read(); !part.done; part = await reader.read()) {
        chunks.push(part.value);
        count += part.value.length;
        if (count > maxBytes) throw new Error(`the server sent more than ${maxBytes} bytes`);
        awaitMore();
        options.onChunk?.(part.value);
        options.onBytes?.(count);
      }
      clearTimeout(silence);
      return new Uint8Array(await new Blob(chunks).arrayBuffer());
    } catch (error) {
      connection.signal.throwIfAborted();
      connection.abort();
      throw error instanceof TypeError || error instanceof DOMException
        ? networkFailure(error, !!reader)
        : error;
    } finally {
      clearTimeout(silence);
      stopListening();
    }
  }

  const onRetry: Transfer["onRetry"] = (wait) => {
    wasLong = true;
    options.onRetry?.(wait);
  };
  try {
    const content = await (isBrief || options.onChunk
      ? attempt()
      : withRetries(attempt, { signal, onRetry }));
    longFailures.delete(url);
    return content;
  } catch (error) {
    if (wasLong && !signal?.aborted) longFailures.set(url, { at: performance.now(), count });
    throw error;
  }
}

/** Node's fetch has the reason in its error's cause. A browser gives none. */
function networkFailure(error: Error, hasAnswered: boolean): Error {
  if (isOffline()) return new Error(OFFLINE);
  if (error.cause instanceof Error) return firstCause(error.cause);
  if (!hasAnswered) return new Error("the server could not be reached");
  return Object.assign(new Error("the connection was lost"), { code: "ECONNRESET" });
}

function firstCause(error: Error): Error {
  return error.cause instanceof Error ? firstCause(error.cause) : error;
}

function bodyOf(
  { status, ok, headers, redirected, body }: Response,
  url: string,
): ReadableStream<Uint8Array<ArrayBuffer>> {
  const answer = `the server answered ${status}`;
  if (status === 404 || status === 410) throw new NotServed("absent", answer);
  if (status === 401 || status === 403)
    throw new NotServed("refused", `the server refused access, and answered ${status}`);
  if (!ok || !body)
    throw Object.assign(new Error(answer), { status, retryAfter: headers.get("Retry-After") });
  if (headers.get("Content-Type")?.startsWith("text/html") && !url.endsWith(".html")) {
    throw new NotServed(
      redirected ? "refused" : "page",
      "the server sent a web page in its place, perhaps to sign in",
    );
  }
  return body;
}
