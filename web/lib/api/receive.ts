import { whenAborted } from "./abort.ts";
import type { Transfer } from "./model-store.ts";
import { isOffline, OFFLINE } from "./platform.ts";

/** The server answered, but not with the file. Some send their start page for any unknown address. */
export class NotServed extends Error {}

export type Fetch = (url: string, options: { signal: AbortSignal; cache: RequestCache }) => Promise<Response>;

export type Receive = typeof receive;

export interface Patience {
  /** A network that drops packets gives no error, so this much silence counts as one. */
  silenceSeconds: number;
  maxBytes: number;
}

/** Downloads a file. A failure's message is the bare reason, for the caller to put in context. */
export async function receive(
  url: string,
  { silenceSeconds, maxBytes }: Patience,
  transfer?: Transfer,
  cache: RequestCache = "default",
  send: Fetch = fetch,
): Promise<Uint8Array<ArrayBuffer>> {
  const connection = new AbortController();
  const stopListening = whenAborted(transfer?.signal, () => connection.abort(transfer?.signal.reason));
  const giveUp = () => connection.abort(new Error(`no answer for ${silenceSeconds} seconds`));
  let silence = setTimeout(giveUp, silenceSeconds * 1000);
  try {
    const reader = bodyOf(await send(url, { signal: connection.signal, cache })).getReader();
    const chunks: Uint8Array<ArrayBuffer>[] = [];
    let count = 0;
    for (let part = await reader.read(); !part.done; part = await reader.read()) {
      clearTimeout(silence);
      silence = setTimeout(giveUp, silenceSeconds * 1000);
      chunks.push(part.value);
      count += part.value.length;
      if (count > maxBytes) throw new Error(`the server sent more than ${maxBytes} bytes`);
      transfer?.onBytes(count);
    }
    return new Uint8Array(await new Blob(chunks).arrayBuffer());
  } catch (error) {
    connection.abort();
    if (error instanceof TypeError && isOffline()) throw new Error(OFFLINE);
    throw error instanceof TypeError ? firstCause(error) : error;
  } finally {
    clearTimeout(silence);
    stopListening();
  }
}

/** Node's fetch itself says only "fetch failed". */
function firstCause(error: Error): Error {
  return error.cause instanceof Error ? firstCause(error.cause) : error;
}

function bodyOf(response: Response): ReadableStream<Uint8Array<ArrayBuffer>> {
  const answer = `the server answered ${response.status}`;
  const isPassing = [408, 425, 429].includes(response.status);
  if (response.status >= 400 && response.status < 500 && !isPassing) throw new NotServed(answer);
  if (!response.ok || !response.body) {
    const retryAfter = response.headers.get("Retry-After");
    throw Object.assign(new Error(answer), { status: response.status, retryAfter });
  }
  if (response.headers.get("Content-Type")?.startsWith("text/html")) {
    throw new NotServed("the server sent a web page");
  }
  return response.body;
}
