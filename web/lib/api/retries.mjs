// Which failed downloads are tried again, and when. The set-up uses this before `npm install`, so it is plain
// JavaScript.

const ATTEMPTS = 5;
/** The waits add up to 6 seconds, so a firewall that resets every connection fails a job as soon as silence does. */
const FIRST_WAIT_SECONDS = 0.4;
const LONGEST_WAIT_SECONDS = 60;

/** A connection that was made and then lost. One that is refused or silent means that there is no network. */
const RESETS = ["ECONNRESET", "EPIPE", "UND_ERR_SOCKET", "UND_ERR_PRX_CONN"];

/** @typedef {Error & { status?: number, retryAfter?: string | null, code?: string }} Failure */

/** @param {Failure} failure */
const mayPass = ({ status = 0, code = "" }) =>
  status === 408 || status === 429 || status >= 500 || RESETS.includes(code);

/**
 * Retry-After holds either seconds or a date. Anything else counts as 0.
 * @param {Failure} failure
 */
function secondsAskedFor({ retryAfter }) {
  const text = retryAfter?.trim() ?? "";
  return /^\d+$/.test(text) ? Number(text) : (Date.parse(text) - Date.now()) / 1000 || 0;
}

/**
 * @param {number} seconds
 * @param {AbortSignal} [signal]
 */
function sleep(seconds, signal) {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(resolve, 1000 * seconds);
    signal?.addEventListener("abort", () => {
      clearTimeout(timer);
      reject(signal.reason);
    });
  });
}

/**
 * Repeats `attempt` while its failures may pass. It waits twice as long each time, or what the server asks for.
 * @template T
 * @param {() => T | Promise<T>} attempt
 * @param {{ signal?: AbortSignal, onRetry?(wait: { reason: string, seconds: number }): void }} [watcher]
 * @returns {Promise<T>}
 */
export async function withRetries(attempt, { signal, onRetry } = {}) {
  for (let count = 1; ; count++) {
    try {
      return await attempt();
    } catch (thrown) {
      signal?.throwIfAborted();
      const failure = /** @type {Failure} */ (thrown);
      if (!mayPass(failure)) throw failure;
      const reason = failure.message;
      if (count === ATTEMPTS) throw new Error(`${reason}, at the last of ${ATTEMPTS} attempts`);
      const seconds = Math.max(secondsAskedFor(failure), FIRST_WAIT_SECONDS * 2 ** (count - 1));
      if (seconds > LONGEST_WAIT_SECONDS) {
        throw new Error(`${reason}, and asks for a wait of ${Math.ceil(seconds)} seconds`);
      }
      onRetry?.({ reason, seconds });
      await sleep(seconds, signal);
    }
  }
}
