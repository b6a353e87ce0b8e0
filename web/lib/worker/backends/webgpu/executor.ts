/** The entry of webgpu.js, which is loaded on demand. It has copies of what it imports, so it throws no KakudaiError. */

import { digest } from "kakudai:shaders";
import { unlessAborted } from "../../../api/abort.ts";
import type { JobContext } from "../../context.ts";
import type { Core, GpuCapacity, GpuKernel, Inference } from "../../core/core.ts";
import type { Adapter } from "../adapter.ts";
import { type LoadedNetwork, type Runner, type RunnerOptions, SECTIONS, type Tuning } from "../backend.ts";
import { jobCapacity, TEST_CAPACITY } from "./capacity.ts";
import { startDawnProcess } from "./dawn-process.ts";
import { LocalDevice } from "./device.ts";
import { Gpu, type ReadyNetwork } from "./gpu.ts";
import { commandOf, formOf, multipliesHalves } from "./kernels.ts";
import { type DispatchTime, timeEachDispatch } from "./timing.ts";
import { tune } from "./tuner.ts";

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
  #runners = 0;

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

  async tune(
    network: LoadedNetwork,
    options: RunnerOptions,
    inference: Inference,
    { signal }: JobContext,
  ): Promise<Tuning> {
    return tune(this.#gpu, await this.#store(network, options), inference, signal);
  }

  /** For the benchmark. */
  async timeEachDispatch(
    network: LoadedNetwork,
    options: RunnerOptions,
    inference: Inference,
  ): Promise<DispatchTime[]> {
    return timeEachDispatch(this.#gpu, await this.#store(network, options), inference);
  }

  async #store(network: LoadedNetwork, { float16, float16Sections, tuning, isTest }: RunnerOptions) {
    if (float16 && !this.adapter.hasFloat16) throw new Error("it cannot use float16 here");
    await this.#gpu.reserve(this.#capacity ?? (isTest ? TEST_CAPACITY : jobCapacity()));
    const stored = await this.#gpu.store(network);
    return {
      ...stored,
      float16,
      tuning,
      float16Sections: stored.lowered.hasHalfWeights() ? float16Sections : 0,
    };
  }

  async #makeReady(
    network: LoadedNetwork,
    options: RunnerOptions,
    signal: AbortSignal,
  ): Promise<ReadyNetwork> {
    const stored = await this.#store(network, options);
    const compile = async (kernel: GpuKernel, inHalves: boolean) => {
      const form = formOf(kernel, stored, inHalves);
      return { form, pipeline: await this.#gpu.compile(form.spec) };
    };
    const compileNeeded = async (kernel: GpuKernel) => {
      if (kernel.kind === "winograd" && !stored.tuning?.float32.winograd) return [];
      const bySection = Array.from({ length: SECTIONS }, (_, section) =>
        multipliesHalves(kernel, section, stored),
      );
      return Promise.all(
        [false, true].map((inHalves) =>
          bySection.includes(inHalves) ? compile(kernel, inHalves) : undefined,
        ),
      );
    };
    const compiled = await unlessAborted(Promise.all(stored.kernels.map(compileNeeded)), signal);
    return {
      ...stored,
      haloOwner: ++this.#runners,
      commandFor(dispatch) {
        const inHalves = multipliesHalves(stored.kernels[dispatch.kernel]!, dispatch.section, stored);
        const { form, pipeline } = compiled[dispatch.kernel]![Number(inHalves)]!;
        return commandOf(form, pipeline, dispatch);
      },
    };
  }
}
