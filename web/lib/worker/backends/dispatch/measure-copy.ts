import { whenAborted } from "../../../api/abort.ts";
import type { JobContext } from "../../context.ts";
import type { Inference } from "../../core/core.ts";
import type { DeviceKind, Runner } from "../backend.ts";
import { silentContext } from "./background.ts";
import type { Profile } from "./profile.ts";

/** A device is stopped once it has taken this many times as long as the other would. */
const LONGEST_RATIO = 8;
const CHECK_MILLISECONDS = 50;

/**
 * Measures a device that gets no tiles on a copy of a real one. The job does not wait for the copy, so even a very slow
 * device costs it nothing.
 */
export async function measureCopy(
  inference: Inference,
  device: DeviceKind,
  open: (context: JobContext) => Promise<Runner>,
  profile: Profile,
  context: JobContext,
): Promise<void> {
  using copy = inference.copyAlone();
  const pixels = copy.inputPixels();
  const stop = new AbortController();
  const stopListening = whenAborted(context.signal, () => stop.abort());
  let timer: ReturnType<typeof setInterval> | undefined;
  try {
    const runner = await open(silentContext(stop.signal));
    if (runner.canRun?.(copy) === false) return;
    const start = performance.now();
    timer = setInterval(() => {
      const longest = LONGEST_RATIO * profile.millisecondsFor(device === "cpu" ? "gpu" : "cpu", pixels);
      if (performance.now() - start > longest) stop.abort();
    }, CHECK_MILLISECONDS);
    await runner.run(copy);
    profile.replace(device, pixels, performance.now() - start);
  } catch {
    // It was too slow, or it failed. Either way it has lost until it is due again.
    if (!context.signal.aborted) profile.replace(device, 0, 0);
  } finally {
    clearInterval(timer);
    stopListening();
  }
}
