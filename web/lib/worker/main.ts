/** The worker's entry: it answers calls, and passes cancellations on to them. */

// First, because classes name their `[Symbol.dispose]` methods as their modules load.
import "../api/dispose-symbol.ts";
import { classify } from "../api/errors.ts";
import { isNode } from "../api/platform.ts";
import type { FromWorker, Method, StartUp, ToWorker } from "../api/protocol.ts";
import type { Pixels } from "../api/types.ts";
import { JobMonitor } from "./job/monitor.ts";
import { keepNestedWorkers } from "./keep-workers.ts";
import { type Service, startService } from "./service.ts";

/** What Node's port and a browser's worker scope have in common. */
interface Port {
  postMessage(message: FromWorker, transfer?: ArrayBuffer[]): void;
  addEventListener(type: "message", listener: (event: { data: ToWorker }) => void): void;
}

const port = (isNode ? process.getBuiltinModule("node:worker_threads").parentPort : self) as unknown as Port;
const cancellers = new Map<number, AbortController>();
let service: Service;

async function perform(method: Method, argument: unknown, monitor: JobMonitor): Promise<unknown> {
  if (method !== "start") return service[method](argument as never, monitor);
  service = await startService(argument as StartUp);
  return service.description;
}

async function answer(id: number, method: Method, argument: unknown): Promise<void> {
  const canceller = new AbortController();
  cancellers.set(id, canceller);
  const monitor = new JobMonitor(canceller.signal, (event, transfer) =>
    port.postMessage({ id, ...event }, transfer),
  );
  try {
    const answer = await perform(method, argument, monitor);
    const pixels = (answer as Partial<Pixels> | undefined)?.data;
    port.postMessage({ id, kind: "done", answer }, pixels ? [pixels.buffer as ArrayBuffer] : []);
  } catch (thrown) {
    const { code, reason, message } = classify(thrown);
    const cancelled = canceller.signal.aborted && thrown === canceller.signal.reason;
    port.postMessage(cancelled ? { id, kind: "cancelled" } : { id, kind: "failed", code, reason, message });
  } finally {
    cancellers.delete(id);
  }
}

/** Holds a lock until this worker ends, which is how its owner learns of that. Insecure pages have no locks. */
function showLife(): void {
  const lock = `kakudai-worker-${Math.random()}`;
  const hold = () => new Promise(() => port.postMessage({ kind: "alive", lock }));
  navigator.locks?.request(lock, hold).catch(() => undefined);
}

port.addEventListener("message", ({ data }) => {
  if (data.method === "cancel") cancellers.get(data.id)?.abort();
  else void answer(data.id, data.method, data.argument);
});
if (!isNode) {
  keepNestedWorkers();
  showLife();
}
