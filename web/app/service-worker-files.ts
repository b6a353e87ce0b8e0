/** The site's files in the service worker: downloaded, checked against their digests from the build, and kept. */

import { files, hash, sizes } from "kakudai:site";
import { NotServed, type ReceiveOptions, receive, SILENCE_SECONDS } from "../lib/api/receive.ts";

declare const self: ServiceWorkerGlobalScope;

export const { scope } = self.registration;
// Sites under different paths of one origin share its caches.
export const CACHE_PREFIX = `kakudai-site-v1 ${scope} `;
export const CACHE_NAME = CACHE_PREFIX + hash;

/** The library gives up first, since it would take our giving up for a lost connection and try again. */
const LONGER_SILENCE_SECONDS = SILENCE_SECONDS + 5;
/** For the same reason, a file that proved wrong at its end is refused at once for this long. */
const REFUSAL_MILLISECONDS = 2000;
/** Browsers stop a worker that gets no event for half a minute, even in mid-download. */
const STAY_MILLISECONDS = 5000;

const running = new Set<{ path: string; count: number }>();
const refusedUntil = new Map<string, number>();
let askedToStayAt = 0;

export function findKept(path: string): Promise<Response | undefined> {
  return caches.match(scope + path, { cacheName: CACHE_NAME, ignoreVary: true }).catch(() => undefined);
}

/** With storage full, the site still works online. */
export function keep(path: string, response: Response): Promise<void> {
  return caches
    .open(CACHE_NAME)
    .then((cache) => cache.put(scope + path, response))
    .catch(() => undefined);
}

const downloadsOf = (path: string) => [...running].filter((download) => download.path === path);

/** How much of a file that is being downloaded has come. */
export const bytesSoFar = (path: string) =>
  Math.min(sizes[path]!, Math.max(0, ...downloadsOf(path).map(({ count }) => count)));

/** The page answers with a message, which is an event. */
async function askToStay(): Promise<void> {
  if (performance.now() - askedToStayAt < STAY_MILLISECONDS) return;
  askedToStayAt = performance.now();
  for (const page of await self.clients.matchAll()) page.postMessage("downloading");
}

async function hasItsDigest(path: string, content: Uint8Array<ArrayBuffer>): Promise<boolean> {
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", content));
  return [...digest].map((byte) => byte.toString(16).padStart(2, "0")).join("") === files[path];
}

/** Downloads a file and keeps it. `onAnswer` gets the host's answer before its body is read. */
export async function download(
  path: string,
  { onAnswer, ...options }: ReceiveOptions & { onAnswer?(answer: Response): void } = {},
): Promise<Response> {
  // The HTTP cache would queue this behind another download of the file, which may have stalled.
  const cache = downloadsOf(path).length > 0 ? "no-store" : "no-cache";
  const progress = { path, count: 0 };
  let headers: Headers | undefined;
  running.add(progress);
  try {
    const content = await receive(scope + path, {
      ...options,
      silenceSeconds: LONGER_SILENCE_SECONDS,
      cache,
      async send(...request) {
        const answer = await fetch(...request);
        headers = answer.headers;
        onAnswer?.(answer);
        return answer;
      },
      onBytes(count) {
        progress.count = count;
        void askToStay();
      },
    });
    if (path in files && !(await hasItsDigest(path, content))) {
      refusedUntil.set(path, performance.now() + REFUSAL_MILLISECONDS);
      throw new Error(`${path} is not this version's`);
    }
    await keep(path, new Response(content, { headers }));
    return new Response(content, { headers });
  } finally {
    running.delete(progress);
  }
}

export async function siteFile(path: string): Promise<Response> {
  return (await findKept(path)) ?? download(path);
}

/**
 * Passes a download on as it comes, so that the library can tell a slow one from a stalled one. The last part waits
 * for the check of the digest, so nobody gets the whole of a wrong file. The host's refusal is passed on too.
 */
export function relay(path: string): { response: Promise<Response>; ended: Promise<unknown> } {
  const stop = new AbortController();
  let body: ReadableStreamDefaultController<Uint8Array>;
  const stream = new ReadableStream({
    start: (controller) => (body = controller),
    cancel: () => stop.abort(),
  });
  let respond: (response: Response) => void;
  const response = new Promise<Response>((resolve) => (respond = resolve));
  let answer: Response | undefined;
  let last: Uint8Array | undefined;

  async function passOn(): Promise<void> {
    if (performance.now() < (refusedUntil.get(path) ?? 0)) throw new Error(`${path} is refused`);
    const whole = await download(path, {
      signal: stop.signal,
      onAnswer: (given) => (answer = given),
      onChunk(chunk) {
        if (last) body.enqueue(last.slice());
        else respond(new Response(stream, answer));
        last = chunk;
      },
    });
    if (!last) return respond(whole);
    body.enqueue(last);
    body.close();
  }

  const ended = passOn().catch((error) => {
    body.error(error);
    const isRefusal = answer && (!answer.ok || error instanceof NotServed);
    respond(isRefusal ? new Response(null, answer) : Response.error());
    throw error;
  });
  return { response, ended };
}
