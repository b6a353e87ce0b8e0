/** All that touches WebGPU. Only plain data crosses this interface, so that it can run in another process. */

import type { GpuCapacity } from "../../core/core.ts";
import { type Adapter, describeAdapter, findAdapter } from "../adapter.ts";
import { type ShaderVariant, shaderSource } from "./shaders/source.ts";
import { StepTimer } from "./step-timer.ts";
import { createLayouts, Workspace } from "./workspace.ts";

export interface PipelineSpec {
  shader: ShaderVariant;
  entryPoint: string;
  constants: Record<string, number>;
}

export interface Command {
  /** What `compile` gave. */
  pipeline: number;
  /** Where its call is in the upload. */
  call: number;
  /** It reads the scratch buffer that the others write, and writes the one that they read. */
  swapsScratch: boolean;
  groups: [number, number, number];
}

export interface Submission {
  network: string;
  /** Starts a program. */
  upload?: Uint8Array<ArrayBuffer>;
  commands: Command[];
  /** Ends it. */
  downloadFloats?: number;
  timed?: boolean;
}

export interface Completion {
  download?: Float32Array;
  /** Of each command, where it was timed and the adapter has timestamps. */
  milliseconds?: number[];
}

/** Calls take effect in the order of their making. Once the device is lost, all of them fail. */
export interface Device {
  start(): Promise<Adapter>;
  /** Replaces the workspace. */
  reserve(capacity: GpuCapacity): Promise<void>;
  store(network: string, numbers: Float32Array<ArrayBuffer>): Promise<void>;
  forget(network: string): Promise<void>;
  compile(spec: PipelineSpec): Promise<number>;
  /** Settles when the work is done. */
  submit(submission: Submission): Promise<Completion>;
  close(): Promise<void>;
}

const ERROR_FILTERS = ["validation", "out-of-memory", "internal"] as const;

/** Firefox looks for finished work only every 100 ms, and at each submission, even an empty one. */
const POLLS_SLOWLY = /Firefox\//.test(globalThis.navigator?.userAgent ?? "");
const POLL_MILLISECONDS = 2;

export class LocalDevice implements Device {
  readonly #gpu: GPU | undefined;
  readonly #networks = new Map<string, { buffer: GPUBuffer; group: GPUBindGroup }>();
  readonly #modules = new Map<string, GPUShaderModule>();
  readonly #compiled = new Map<string, Promise<number>>();
  readonly #pipelines: GPUComputePipeline[] = [];
  #device!: GPUDevice;
  #layouts!: ReturnType<typeof createLayouts>;
  #workspace: Workspace | undefined;
  #loss: Error | undefined;

  constructor(gpu: GPU | undefined) {
    this.#gpu = gpu;
  }

  async start(): Promise<Adapter> {
    const adapter = await findAdapter(this.#gpu);
    const wanted = ["shader-f16", "subgroups", "timestamp-query"] as const;
    this.#device = await adapter.requestDevice({
      requiredFeatures: wanted.filter((feature) => adapter.features.has(feature)),
    });
    void this.#device.lost.then(() => (this.#loss = new Error("the graphics device was lost")));
    this.#layouts = createLayouts(this.#device);
    return describeAdapter(adapter, this.#device.features);
  }

  reserve(capacity: GpuCapacity): Promise<void> {
    return this.#guarded(async () => {
      this.#workspace?.destroy();
      this.#workspace = new Workspace(this.#device, this.#layouts, capacity);
    });
  }

  store(network: string, numbers: Float32Array<ArrayBuffer>): Promise<void> {
    return this.#guarded(async () => {
      const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_DST;
      const buffer = this.#device.createBuffer({ size: numbers.byteLength, usage });
      this.#device.queue.writeBuffer(buffer, 0, numbers);
      const entries = [0, 1].map((binding) => ({ binding, resource: { buffer } }));
      const group = this.#device.createBindGroup({ layout: this.#layouts.network, entries });
      this.#networks.set(network, { buffer, group });
    });
  }

  async forget(network: string): Promise<void> {
    this.#networks.get(network)?.buffer.destroy();
    this.#networks.delete(network);
  }

  compile(spec: PipelineSpec): Promise<number> {
    const key = JSON.stringify(spec);
    const { shader, entryPoint, constants } = spec;
    const moduleKey = JSON.stringify(shader);
    const compiling =
      this.#compiled.get(key) ??
      this.#guarded(async () => {
        const module =
          this.#modules.get(moduleKey) ?? this.#device.createShaderModule({ code: shaderSource(shader) });
        this.#modules.set(moduleKey, module);
        const pipeline = await this.#device.createComputePipelineAsync({
          layout: this.#layouts.pipeline,
          compute: { module, entryPoint, constants },
        });
        return this.#pipelines.push(pipeline) - 1;
      });
    this.#compiled.set(key, compiling);
    return compiling;
  }

  submit({ network, upload, commands, downloadFloats, timed }: Submission): Promise<Completion> {
    return this.#guarded(async () => {
      const workspace = this.#workspace!;
      const encoder = this.#device.createCommandEncoder();
      if (upload) workspace.startProgram(encoder, upload);
      const hasTimestamps = this.#device.features.has("timestamp-query");
      const timer = timed && hasTimestamps ? new StepTimer(this.#device, commands.length) : undefined;
      // Timestamps are taken only between passes.
      for (const [index, batch] of (timer ? commands.map((command) => [command]) : [commands]).entries()) {
        const pass = encoder.beginComputePass(timer?.around(index));
        pass.setBindGroup(1, this.#networks.get(network)!.group);
        for (const { pipeline, call, swapsScratch, groups } of batch) {
          pass.setPipeline(this.#pipelines[pipeline]!);
          pass.setBindGroup(0, workspace.group, [call]);
          pass.setBindGroup(2, workspace.scratchGroups[Number(swapsScratch)]!);
          pass.dispatchWorkgroups(...groups);
        }
        pass.end();
      }
      const readDownload = downloadFloats ? workspace.endProgram(encoder, downloadFloats) : undefined;
      const readTimes = timer?.end(encoder);
      this.#device.queue.submit([encoder.finish()]);
      const poll = POLLS_SLOWLY
        ? setInterval(() => this.#device.queue.submit([]), POLL_MILLISECONDS)
        : undefined;
      const [download, milliseconds] = await Promise.all([
        readDownload?.(),
        readTimes?.(),
        this.#device.queue.onSubmittedWorkDone(),
      ]).finally(() => clearInterval(poll));
      return { download, milliseconds };
    });
  }

  async close(): Promise<void> {
    this.#device?.destroy();
  }

  /** WebGPU reports a failure apart from the result, which would just be wrong. `work` must fail before it waits. */
  async #guarded<T>(work: () => Promise<T>): Promise<T> {
    if (this.#loss) throw this.#loss;
    for (const filter of ERROR_FILTERS) this.#device.pushErrorScope(filter);
    const result = work();
    const scopes = Promise.all(ERROR_FILTERS.map(() => this.#device.popErrorScope()));
    await Promise.allSettled([result, scopes]);
    if (this.#loss) throw this.#loss;
    const error = (await scopes).find((found) => found !== null);
    if (error) throw new Error(error.message.split("\n")[0]);
    return result;
  }
}
