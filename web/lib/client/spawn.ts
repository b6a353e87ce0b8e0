import { isNode, startableUrl } from "../api/platform.ts";
import type { FromWorker, ToWorker } from "../api/protocol.ts";

/** A running worker, in a browser or in Node. */
export interface Thread {
  post(message: ToWorker, transfer?: (ArrayBuffer | MessagePort)[]): void;
  /** Whether the process must wait for it. */
  keepAlive(keeps: boolean): void;
  terminate(): Promise<unknown>;
}

export interface ThreadListener {
  onMessage(message: Exclude<FromWorker, { kind: "alive" }>): void;
  /** It may be called more than once, and after `terminate`. */
  onDeath(cause: string): void;
}

/** A browser may collect a worker that only its own pending answers refer to, and those then never come. */
const living = new Set<Worker>();

function spawnInBrowser(url: string, { onMessage, onDeath }: ThreadListener): Thread {
  const worker = new Worker(startableUrl(url), { type: "module", name: "kakudai" });
  living.add(worker);
  worker.onmessage = ({ data }: MessageEvent<FromWorker>) => {
    if (data.kind !== "alive") return onMessage(data);
    // A worker that is closed or killed sends no event, but it lets go of its lock.
    navigator.locks.request(data.lock, () => onDeath("its worker stopped")).catch(() => undefined);
  };
  worker.onerror = (event) => {
    event.preventDefault();
    onDeath(event.message || "the browser could not run it");
  };
  return {
    post: (message, transfer = []) => worker.postMessage(message, transfer),
    keepAlive() {},
    async terminate() {
      living.delete(worker);
      worker.terminate();
    },
  };
}

function spawnInNode(url: string, { onMessage, onDeath }: ThreadListener): Thread {
  const { Worker } = process.getBuiltinModule("node:worker_threads");
  // Some of the process's own flags, such as --input-type, would stop a worker from starting.
  const worker = new Worker(new URL(url), { execArgv: [] });
  worker.on("message", onMessage);
  worker.on("error", (error) => onDeath(error?.message ?? "a thread stopped"));
  worker.on("exit", () => onDeath("its worker stopped"));
  return {
    post: (message, transfer) => worker.postMessage(message, transfer as ArrayBuffer[]),
    keepAlive: (keeps) => (keeps ? worker.ref() : worker.unref()),
    terminate: () => worker.terminate(),
  };
}

export const spawn = isNode ? spawnInNode : spawnInBrowser;
