import { nextTask } from "../../../api/platform.ts";
import type { JobContext } from "../../context.ts";
import type { LoadedNetwork } from "../backend.ts";

/** For work that no caller follows. */
export function silentContext(signal: AbortSignal): JobContext {
  return { signal, yield: () => nextTask().then(() => signal.throwIfAborted()), notify() {}, report() {} };
}

interface Task {
  networkKey: string;
  stop: AbortController;
  result: Promise<unknown>;
}

/**
 * Runs what may outlast the job that asked for it: validating and measuring a device. A batch of small pictures would
 * otherwise never get to the end of either.
 */
export class Background {
  readonly #tasks = new Map<string, Task>();

  get isBusy(): boolean {
    return this.#tasks.size > 0;
  }

  /** Joins the task of that name for the network, if one is running. */
  run<T>(
    name: string,
    network: LoadedNetwork,
    work: (network: LoadedNetwork, context: JobContext) => Promise<T>,
  ): Promise<T> {
    const key = `${name} ${network.key}`;
    if (!this.#tasks.has(key)) {
      const stop = new AbortController();
      const start = async () => {
        // The next job may free the loader's handle to the graph.
        using graph = network.graph?.clone();
        return await work({ ...network, graph }, silentContext(stop.signal));
      };
      const result = start().finally(() => this.#tasks.delete(key));
      this.#tasks.set(key, { networkKey: network.key, stop, result });
    }
    return this.#tasks.get(key)!.result as Promise<T>;
  }

  /** Ends the tasks for all other networks, whose weights the back ends may then free. */
  async stopExcept(networks: LoadedNetwork[]): Promise<void> {
    const others = [...this.#tasks.values()].filter(
      (task) => !networks.some(({ key }) => key === task.networkKey),
    );
    for (const { stop } of others) stop.abort();
    await Promise.allSettled(others.map(({ result }) => result));
  }
}
