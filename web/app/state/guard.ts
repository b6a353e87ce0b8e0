import { effect } from "@preact/signals";
import { checkPersistence, isWorkAtRisk } from "./keeping.ts";

/** Keeps the screen on and makes leaving ask first, until the returned function is called. */
export function keepAwakeAndOpen(): () => void {
  const released = new AbortController();
  const { signal } = released;

  async function lockScreen() {
    // It is refused in a hidden tab or on a low battery, and the job goes on without it.
    const lock = await navigator.wakeLock?.request("screen").catch(() => undefined);
    if (signal.aborted) await lock?.release();
    else signal.addEventListener("abort", () => lock?.release());
  }

  lockScreen();
  // Hiding the tab gives the lock up.
  document.addEventListener("visibilitychange", lockScreen, { signal });
  addEventListener("beforeunload", (event) => event.preventDefault(), { signal });
  return () => released.abort();
}

/** Leaving asks first while work could be lost. */
export function guardWork(): void {
  checkPersistence();
  effect(() => {
    if (!isWorkAtRisk.value) return;
    const ask = (event: Event) => event.preventDefault();
    addEventListener("beforeunload", ask);
    return () => removeEventListener("beforeunload", ask);
  });
}
