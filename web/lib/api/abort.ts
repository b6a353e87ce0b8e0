/** Settles as `work` does, or at once with the signal's reason. The work itself goes on. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const stopListening = whenAborted(signal, () => reject(signal.reason));
    work.then(resolve, reject).finally(stopListening);
  });
}

/** Calls `react` when the signal aborts, or now if it has. Returns what stops the listening. */
export function whenAborted(signal: AbortSignal | undefined, react: () => void): () => void {
  if (signal?.aborted) react();
  signal?.addEventListener("abort", react);
  return () => signal?.removeEventListener("abort", react);
}
