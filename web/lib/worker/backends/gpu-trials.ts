import type { JobContext } from "../context.ts";
import type { Core } from "../core/core.ts";
import { type Backend, inputSize, type LoadedNetwork, type RunnerOptions } from "./backend.ts";
import { largestDifference, testTile } from "./planes.ts";

const CHECKED_SIDE = 16;
/** Large enough to keep a GPU busy, and about a second's work for a CPU. */
const TIMED_SIDE = 96;
const FLOAT32_LEVELS = 1;
const FLOAT16_LEVELS = 2;

/**
 * How a network may run on the GPU, which can give wrong numbers in silence: ONNX Runtime 1.31 did for a
 * strided convolution of 6 channels.
 */
export type Precision = "float16" | "float32" | "wrong";

interface Rivals {
  gpu: Backend;
  cpu: Backend;
}

/** Compares a GPU with the CPU on test tiles. */
export class GpuTrials {
  readonly #core: Core;
  readonly #precisions = new Map<string, Precision>();

  constructor(core: Core) {
    this.#core = core;
  }

  async precision(rivals: Rivals, network: LoadedNetwork, context: JobContext): Promise<Precision> {
    const key = `${rivals.gpu.name} ${network.key}`;
    const precision = this.#precisions.get(key) ?? (await this.#findPrecision(rivals, network, context));
    this.#precisions.set(key, precision);
    return precision;
  }

  /** Whether the GPU is both right and faster. */
  async gpuWins(rivals: Rivals, network: LoadedNetwork, context: JobContext): Promise<boolean> {
    const precision = await this.precision(rivals, network, context);
    if (precision === "wrong") return false;
    // The first run compiles shaders or warms code up, so the second counts.
    const time = async (backend: Backend, float16: boolean) => {
      const run = () => this.#run(backend, network, { tile: TIMED_SIDE, float16 }, context);
      await run();
      return (await run()).milliseconds;
    };
    const wins = (await time(rivals.gpu, precision === "float16")) < (await time(rivals.cpu, false));
    // A job that came meanwhile has spoiled the times.
    await context.yield();
    return wins;
  }

  /** A network that runs from its own file keeps that file's type, which may be float16. */
  async #findPrecision(
    { gpu, cpu }: Rivals,
    network: LoadedNetwork,
    context: JobContext,
  ): Promise<Precision> {
    const outputOf = async (backend: Backend, float16: boolean) =>
      (await this.#run(backend, network, { tile: CHECKED_SIDE, float16 }, context)).output;
    const exact = await outputOf(gpu, false);
    const isRight =
      largestDifference(exact, await outputOf(cpu, false)) <=
      (network.onnx ? FLOAT16_LEVELS : FLOAT32_LEVELS);
    if (!isRight) return "wrong";
    const rough = await outputOf(gpu, true).catch(() => undefined);
    await context.yield();
    return rough && largestDifference(exact, rough) <= FLOAT16_LEVELS ? "float16" : "float32";
  }

  async #run(backend: Backend, network: LoadedNetwork, options: RunnerOptions, context: JobContext) {
    await context.yield();
    const runner = await backend.open(network, options, context);
    const { geometry } = network;
    const size = inputSize(geometry, options.tile);
    const gates = new Float32Array(geometry.gateChannels).fill(0.5);
    const inference = new this.#core.Inference(
      geometry,
      size,
      testTile(geometry.channels, size).values,
      gates,
    );
    try {
      const start = performance.now();
      await runner.run(inference);
      return { milliseconds: performance.now() - start, output: inference.output() };
    } finally {
      inference.delete();
    }
  }
}
