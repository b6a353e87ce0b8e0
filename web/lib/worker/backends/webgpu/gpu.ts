import pLimit from "p-limit";
import { unlessAborted } from "../../../api/abort.ts";
import type {
  Core,
  GpuAllowance,
  GpuCapacity,
  GpuDispatch,
  GpuKernel,
  GpuNetwork,
  GpuStripRing,
  GpuTileRun,
  Inference,
} from "../../core/core.ts";
import { RecentlyUsed } from "../../recently-used.ts";
import type { Adapter } from "../adapter.ts";
import { type LoadedNetwork, overflow } from "../backend.ts";
import type { Command, Completion, Device, PipelineSpec, Submission } from "./device.ts";
import { allowanceOf, type Variant } from "./kernels.ts";
import { Pacer } from "./pacer.ts";

/** Memory on the device for the weights of networks that no job is using. */
const SPARE_BYTES = 32 * 2 ** 20;

export type Program = ReturnType<GpuTileRun["next"]>;

/** A network whose weights are on the device. */
export interface StoredNetwork {
  key: string;
  lowered: GpuNetwork;
  kernels: GpuKernel[];
}

/** One with its kernels compiled. */
export interface ReadyNetwork extends StoredNetwork, Variant {
  haloOwner: number;
  commandFor(dispatch: GpuDispatch): Command;
}

/** One started device, with what it holds. After any failure of the device it is closed, and of no more use. */
export class Gpu {
  readonly adapter: Adapter;
  readonly #core: Core;
  readonly #device: Device;
  readonly #pacer = new Pacer();
  /** The workspace serves one program at a time. */
  readonly #inTurn = pLimit(1);
  readonly #networks = new RecentlyUsed<StoredNetwork>(SPARE_BYTES, ({ key, lowered }) => {
    lowered[Symbol.dispose]();
    this.#device.forget(key).catch(() => undefined);
  });
  readonly #failure = new AbortController();
  #workspace: { capacity: GpuCapacity; ring: GpuStripRing } | undefined;

  constructor(core: Core, device: Device, adapter: Adapter) {
    this.#core = core;
    this.#device = device;
    this.adapter = adapter;
  }

  get isClosed(): boolean {
    return this.#failure.signal.aborted;
  }

  close(reason: unknown = new Error("the graphics device was closed")): void {
    if (this.isClosed) return;
    this.#failure.abort(reason);
    this.#device.close().catch(() => undefined);
    void this.#inTurn(async () => {
      this.#networks.clear();
      this.#workspace?.ring[Symbol.dispose]();
    });
  }

  evictExcept(networks: LoadedNetwork[]): void {
    if (networks.some(({ key }) => !this.#networks.get(key))) this.#networks.trim(networks);
  }

  /** The workspace only grows. */
  reserve(capacity: GpuCapacity): Promise<void> {
    return this.#whileOpen(async () => {
      if (this.#workspace && this.#workspace.capacity.arena >= capacity.arena) return;
      await this.#pacer.whenIdle();
      await this.#watch(this.#device.reserve(capacity));
      this.#workspace?.ring[Symbol.dispose]();
      this.#workspace = { capacity, ring: new this.#core.GpuStripRing(capacity.strips) };
    });
  }

  store({ key, graph }: LoadedNetwork): Promise<StoredNetwork> {
    return this.#whileOpen(async () => {
      const kept = this.#networks.get(key);
      if (kept) return kept;
      const lowered = new this.#core.GpuNetwork(graph!, this.adapter.hasFloat16);
      const numbers = lowered.takeNumbers();
      const stored = this.#networks.add(
        key,
        { key, lowered, kernels: lowered.kernels() },
        numbers.byteLength,
      );
      await this.#watch(this.#device.store(key, numbers));
      return stored;
    });
  }

  compile(spec: PipelineSpec): Promise<number> {
    return this.#watch(this.#device.compile(spec));
  }

  /** For a candidate that nothing depends on. Its failure leaves the device open. */
  tryCompile(spec: PipelineSpec): Promise<number> {
    return this.#device.compile(spec);
  }

  /** Removes from the front of `rest` as much as one submission may have, but at least one item. */
  takeSubmission<T extends { work: number }>(rest: T[]): { taken: T[]; work: number } {
    let [count, work] = [1, rest[0]!.work];
    while (count < rest.length && work + rest[count]!.work <= this.#pacer.budget) work += rest[count++]!.work;
    return { taken: rest.splice(0, count), work };
  }

  canRun(network: ReadyNetwork, inference: Inference): boolean {
    return this.isClosed || network.lowered.canRun(inference, this.#allowance(network));
  }

  /** Resolves when all of an inference has been submitted, and the next may follow. `done` is for the rest. */
  start(
    network: ReadyNetwork,
    inference: Inference,
    signal: AbortSignal,
    report?: (fraction: number) => void,
  ): Promise<{ done: Promise<void> }> {
    return this.#whileOpen(async () => {
      const run = this.#startRun(network, inference);
      let done = Promise.resolve();
      const finish = () => done.finally(() => run[Symbol.dispose]());
      try {
        while (run.progress() < 1) {
          const from = run.progress();
          // Half of a submission, so that they come out near their size.
          const program = run.next(this.#pacer.budget / 2);
          const share = run.progress() - from;
          const { last } = await this.#submit(network, program, signal, (part) =>
            report?.(from + part * share),
          );
          done = Promise.all([last, done]).then(([{ download }]) => {
            if (!run.accept(download!)) throw overflow();
          });
          done.catch(() => undefined);
        }
      } catch (error) {
        await finish().catch(() => undefined);
        throw error;
      }
      return { done: finish() };
    });
  }

  /** The first program of an inference, for timing. */
  programFor(network: StoredNetwork & Variant, inference: Inference): Promise<Program> {
    return this.#whileOpen(async () => {
      using run = this.#startRun(network, inference);
      return run.next(this.#pacer.budget / 2);
    });
  }

  /** Runs commands with nothing else on the device. `elapsed` is in milliseconds, by this thread's clock. */
  time(submission: Submission, work: number): Promise<Completion & { elapsed: number }> {
    return this.#whileOpen(async () => {
      await this.#pacer.whenIdle();
      const start = performance.now();
      const completion = await this.#send(submission, work);
      return { ...completion, elapsed: performance.now() - start };
    });
  }

  #allowance(variant: Variant & { haloOwner?: number }): GpuAllowance {
    return {
      ...allowanceOf(variant),
      capacity: this.#workspace!.capacity,
      haloOwner: variant.haloOwner ?? 0,
    };
  }

  #startRun(network: StoredNetwork & Variant, inference: Inference): GpuTileRun {
    return new this.#core.GpuTileRun(
      network.lowered,
      inference,
      this.#workspace!.ring,
      this.#allowance(network),
    );
  }

  /** Splits a program into submissions. Gives the last, which has the download. */
  async #submit(
    network: ReadyNetwork,
    { upload, dispatches, downloadFloats }: Program,
    signal: AbortSignal,
    report: (fraction: number) => void,
  ): Promise<{ last: Promise<Completion> }> {
    const total = dispatches.reduce((sum, { work }) => sum + work, 0);
    const rest = [...dispatches];
    for (let sent = 0; ; ) {
      await unlessAborted(this.#pacer.whenFree(), signal);
      const isFirst = rest.length === dispatches.length;
      const { taken, work } = this.takeSubmission(rest);
      const isLast = rest.length === 0;
      const submission = {
        network: network.key,
        upload: isFirst ? upload : undefined,
        commands: taken.map(network.commandFor),
        downloadFloats: isLast ? downloadFloats : undefined,
      };
      const completion = this.#send(submission, work);
      if (isLast) return { last: unlessAborted(completion, signal) };
      report(sent / total);
      sent += work;
    }
  }

  #send(submission: Submission, work: number): Promise<Completion> {
    this.#failure.signal.throwIfAborted();
    const completion = this.#watch(this.#device.submit(submission));
    this.#pacer.watch(completion, work);
    return completion;
  }

  #whileOpen<T>(work: () => Promise<T>): Promise<T> {
    return this.#inTurn(() => {
      this.#failure.signal.throwIfAborted();
      return work();
    });
  }

  /** What comes after a failed call may have read what that left undone, so it fails too. */
  async #watch<T>(call: Promise<T>): Promise<T> {
    await call.catch((error) => this.close(error));
    this.#failure.signal.throwIfAborted();
    return call;
  }
}
