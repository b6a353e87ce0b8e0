import { constants } from "node:os";
import { describeError } from "./terminal.ts";

/** Those that end a process and can be caught. Windows has few of them, and SIGBREAK to itself. */
const ENDING_SIGNALS = [
  "SIGHUP",
  "SIGINT",
  "SIGQUIT",
  "SIGTERM",
  "SIGALRM",
  "SIGUSR2",
  "SIGXCPU",
  "SIGBREAK",
] as const;
/** One event may send several signals: a closed terminal and its shell, or Ctrl-C and npx. */
const REPEATS_IGNORED_MS = 1000;

/** Aborts on the first signal, so that a write can clean up; a later one ends the process. The abort's reason is the exit status. */
export function watchForInterruption(): AbortSignal {
  const interruption = new AbortController();
  const interrupt = (name: NodeJS.Signals) => interruption.abort(128 + constants.signals[name]);
  const names = ENDING_SIGNALS.filter((name) => name in constants.signals);
  for (const name of names) process.on(name, interrupt);
  interruption.signal.addEventListener("abort", () => {
    setTimeout(() => {
      for (const name of names) process.off(name, interrupt);
    }, REPEATS_IGNORED_MS).unref();
  });
  // EPIPE means that its reader has gone, as after `| head`.
  process.stdout.on("error", (error) => {
    if (describeError(error).code === "EPIPE") interrupt("SIGPIPE");
    else process.exitCode = 1;
  });
  // A terminal that has hung up takes no messages, which must not cut the cleaning up short.
  process.stderr.on("error", () => undefined);
  return interruption.signal;
}
