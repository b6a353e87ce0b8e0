import { isOffline, OFFLINE } from "./platform.ts";

/** An import reports no progress, so the timeout covers its whole download. The largest script takes 2 seconds at 100 kB/s. */
const IMPORT_SECONDS = 30;

const failures = new Map<string, number>();

/** A browser may remember that an import failed, or still wait for it, so each new attempt has an address of its own. */
export function scriptUrl(url: string): string {
  const count = failures.get(url);
  return count ? `${url}${url.includes("?") ? "&" : "?"}attempt=${count + 1}` : url;
}

/** Imports a module, or fails in time. A failure's message is only the cause, for the caller to put in a sentence. */
export async function importScript<T>(url: string): Promise<T> {
  let deadline: ReturnType<typeof setTimeout> | undefined;
  try {
    return await new Promise((resolve, reject) => {
      deadline = setTimeout(
        reject,
        IMPORT_SECONDS * 1000,
        new Error(`no answer for ${IMPORT_SECONDS} seconds`),
      );
      import(/* @vite-ignore */ /* webpackIgnore: true */ scriptUrl(url)).then(resolve, reject);
    });
  } catch (error) {
    failures.set(url, (failures.get(url) ?? 0) + 1);
    // A browser's own message for a script that did not come is little more than its address.
    if (!(error instanceof TypeError)) throw error;
    throw new Error(isOffline() ? OFFLINE : "the server did not send it");
  } finally {
    clearTimeout(deadline);
  }
}
