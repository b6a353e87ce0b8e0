/** The entry of webgpu.js, which is loaded on demand. It has copies of what it imports, so it throws no KakudaiError. */

import { digest } from "kakudai:shaders";
import { unlessAborted } from "../../../api/abort.ts";
import type { JobContext } from "../../context.ts";
import type { Core, GpuCapacity, Inference } from "../../core/core.ts";
import type { Adapter } from "../adapter.ts";
import type { LoadedNetwork, Runner, RunnerOptions } from "../backend.ts";
import { jobCapacity, TEST_CAPACITY } from "./capacity.ts";
import { startDawnProcess } from "./dawn-process.ts";
import { LocalDevice } from "./device.ts";
import { Gpu, type ReadyNetwork } from "./gpu.ts";
import { blockNamed, type Variant } from "./kernels.ts";
import { type DispatchTime, fastestBlock, profile } from "./timing.ts";

export interface GpuExecutorOptions {
  /** The script that runs Dawn, where the platform has no WebGPU of its own. */
  dawnHost?: string;
  /** In place of the usual. */
  capacity?: GpuCapacity;
}

/** Networks on one device, for as long as that works. */
export class GpuExecutor {
  readonly #gpu: Gpu;
  readonly #capacity: GpuCapacity | undefined;

  static async start(core: Core, { dawnHost, capacity }: GpuExecutorOptions): Promise<GpuExecutor> {
    const device = dawnHost ? startDawnProcess(dawnHost) : new LocalDevice(globalThis.navigator?.gpu);
    try {
      return new GpuExecutor(new Gpu(core, device, await device.start()), capacity);
    } catch (error) {
      await device.close();
      throw error;
    }
  }

  private constructor(gpu: Gpu, capacity: GpuCapacity | undefined) {
    this.#gpu = gpu;
    this.#capacity = capacity;
  }

  get adapter(): Adapter {
    return this.#gpu.adapter;
  }

  get kernelsVersion(): string {
    return digest;
  }

  get isClosed(): boolean {
    return this.#gpu.isClosed;
  }

  close(): void {
    this.#gpu.close();
  }

  evictExcept(networks: LoadedNetwork[]): void {
    this.#gpu.evictExcept(networks);
  }

  async open(network: LoadedNetwork, options: RunnerOptions, { signal }: JobContext): Promise<Runner> {
    const ready = await this.#makeReady(network, options, signal);
    let before = Promise.resolve();
    return {
      geometry: network.geometry,
      canRun: (inference) => this.#gpu.canRun(ready, inference),
      run: (inference, report) => {
        const own = this.#gpu.start(ready, inference, signal, report).then(({ done }) => done);
        // A tile reads the halo of the one before, so it fails if that one has.
        const both = [before, own];
        before = Promise.allSettled(both)
          .then(() => Promise.all(both))
          .then(() => undefined);
        return before;
      },
    };
  }

  async tune(network: LoadedNetwork, inference: Inference, { signal }: JobContext): Promise<string> {
    const options = { tile: 0, isTest: true, float16: this.adapter.hasFloat16 };
    return fastestBlock(this.#gpu, await this.#store(network, options), inference, signal);
  }

  async profile(
    network: LoadedNetwork,
    options: RunnerOptions,
    inference: Inference,
    { signal }: JobContext,
  ): Promise<DispatchTime[]> {
    return profile(this.#gpu, await this.#makeReady(network, options, signal), inference);
  }

  async #store(network: LoadedNetwork, { float16 = false, tuning, isTest }: RunnerOptions) {
    if (float16 && !this.adapter.hasFloat16) throw new Error("it cannot use float16 here");
    await this.#gpu.reserve(this.#capacity ?? (isTest ? TEST_CAPACITY : jobCapacity()));
    const variant: Variant = { float16, block: blockNamed(tuning) };
    return { ...(await this.#gpu.store(network)), ...variant };
  }

  async #makeReady(
    network: LoadedNetwork,
    options: RunnerOptions,
    signal: AbortSignal,
  ): Promise<ReadyNetwork> {
    const stored = await this.#store(network, options);
    const compiling = Promise.all(stored.kernels.map((kernel) => this.#gpu.compile(kernel, stored)));
    return { ...stored, pipelines: await unlessAborted(compiling, signal) };
  }
}
