import type { JobContext } from "../context.ts";
import type { Core, Inference } from "../core/core.ts";
import type { Backend, CpuBackend, GpuBackend, LoadedNetwork, RunnerOptions } from "./backend.ts";
import { largestDifference, trialTile } from "./planes.ts";

const CHECKED_SIDE = 24;
const TUNED_SIDE = 96;
/** A race starts small, and stops as soon as it is clear or has taken long. */
const RACED_SIDES = [32, 96, 192];
const LONG_MILLISECONDS = 150;
const FLOAT32_LEVELS = 1;
/** A network that runs from its own file keeps that file's type, which may be float16. */
const OWN_TYPE_LEVELS = 2;

/**
 * How a network may run on the GPU, which can give wrong numbers in silence: ONNX Runtime 1.31 did for a
 * strided convolution of 6 channels.
 */
export type Precision = "float16" | "float32" | "wrong";

export interface Rivals {
  gpu: GpuBackend;
  cpu: CpuBackend;
}

type GpuOptions = Pick<RunnerOptions, "float16" | "tuning">;

/** Compares a GPU with the CPU on one network. */
export class TestTiles {
  readonly #core: Core;
  readonly #rivals: Rivals;
  readonly #network: LoadedNetwork;
  readonly #context: JobContext;

  constructor(core: Core, rivals: Rivals, network: LoadedNetwork, context: JobContext) {
    this.#core = core;
    this.#rivals = rivals;
    this.#network = network;
    this.#context = context;
  }

  tune(): Promise<string | undefined> {
    const { gpu } = this.#rivals;
    return this.#withTile(TUNED_SIDE, async (tile) => gpu.tune?.(this.#network, tile, this.#context));
  }

  async findPrecision(tuning: string | undefined): Promise<Precision> {
    const { gpu, cpu } = this.#rivals;
    const outputOf = async (backend: Backend, options: GpuOptions) =>
      (await this.#run(backend, CHECKED_SIDE, options)).output;
    const expected = await outputOf(cpu, {});
    const rough = await outputOf(gpu, { tuning, float16: true }).catch(() => undefined);
    if (rough && largestDifference(rough, expected) <= gpu.float16Levels) return "float16";
    const levels = !gpu.needsGraph && this.#network.onnx ? OWN_TYPE_LEVELS : FLOAT32_LEVELS;
    return largestDifference(await outputOf(gpu, { tuning }), expected) <= levels ? "float32" : "wrong";
  }

  /** Both have run the network before, so neither has anything left to compile. */
  async isGpuFaster(options: GpuOptions): Promise<boolean> {
    const time = async (backend: Backend, side: number, own: GpuOptions) => {
      const first = (await this.#run(backend, side, own)).milliseconds;
      return first > LONG_MILLISECONDS ? first : Math.min(first, (await this.#run(backend, side, own)).milliseconds);
    };
    for (let round = 0; ; round++) {
      const side = RACED_SIDES[round]!;
      const onGpu = await time(this.#rivals.gpu, side, options);
      const onCpu = await time(this.#rivals.cpu, side, {});
      // Waiting for a result counts against a GPU on small tiles, so only a clear lead ends the race early.
      if (2 * onGpu < onCpu || onGpu > 2 * LONG_MILLISECONDS || side === RACED_SIDES.at(-1)) return onGpu < onCpu;
    }
  }

  async #run(backend: Backend, side: number, options: GpuOptions) {
    await this.#context.yield();
    const runner = await backend.open(this.#network, { ...options, tile: side, isTrial: true }, this.#context);
    return this.#withTile(side, async (tile) => {
      const start = performance.now();
      await runner.run(tile);
      return { milliseconds: performance.now() - start, output: tile.output() };
    });
  }

  async #withTile<T>(side: number, use: (tile: Inference) => Promise<T>): Promise<T> {
    const { geometry } = this.#network;
    const planes = trialTile(geometry, side);
    const gates = new Float32Array(geometry.gateChannels).fill(0.5);
    const tile = new this.#core.Inference(geometry, planes, planes.values, gates);
    try {
      return await use(tile);
    } finally {
      tile.delete();
    }
  }
}
