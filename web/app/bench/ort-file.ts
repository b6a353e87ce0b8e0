/** ONNX Runtime's large file, which a host may leave out. */

const ADDRESS = "../lib/ort-webgpu.wasm";
const HEAD_MILLISECONDS = 3000;
const SILENCE_MILLISECONDS = 30_000;

/** Without an answer the file may still be kept, and its download will tell. */
export async function hostLacksOrt(): Promise<boolean> {
  const request = { method: "HEAD", signal: AbortSignal.timeout(HEAD_MILLISECONDS) };
  const answer = await fetch(ADDRESS, request).catch(() => undefined);
  return answer?.status === 404;
}

/**
 * Brings the file into the service worker's or the browser's cache. The library would fetch it itself, but without
 * saying when that ends, and the budget must count the start that follows.
 */
export async function downloadOrt(stop: AbortSignal, onBytes: (count: number) => void): Promise<void> {
  const download = new AbortController();
  const onStop = () => download.abort(stop.reason);
  const watchSilence = () => setTimeout(() => download.abort(new Error("it stalled")), SILENCE_MILLISECONDS);
  let silence = watchSilence();
  stop.addEventListener("abort", onStop);
  try {
    const answer = await fetch(ADDRESS, { signal: download.signal });
    if (!answer.ok) throw new Error(`the host answered ${answer.status}`);
    const reader = answer.body!.getReader();
    let count = 0;
    for (let part = await reader.read(); !part.done; part = await reader.read()) {
      clearTimeout(silence);
      silence = watchSilence();
      count += part.value.length;
      onBytes(count);
    }
  } finally {
    clearTimeout(silence);
    stop.removeEventListener("abort", onStop);
  }
}
