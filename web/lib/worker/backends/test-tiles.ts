import type { JobContext } from "../context.ts";
import type { Core, Inference } from "../core/core.ts";
import {
  type Backend,
  type CpuBackend,
  type GpuBackend,
  inputSize,
  type LoadedNetwork,
  type RunnerOptions,
} from "./backend.ts";
import { inkTile, largestDifference, type Planes, testTile, trialTile } from "./planes.ts";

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
    return deleting(this.#timedTile(TUNED_SIDE), async (tile) =>
      gpu.tune?.(this.#network, tile, this.#context),
    );
  }

  async findPrecision(tuning: string | undefined): Promise<Precision> {
    const { gpu } = this.#rivals;
    const { geometry, onnx } = this.#network;
    const size = inputSize(geometry, CHECKED_SIDE);
    // No one pattern brings out the worst in every network.
    const waves = testTile(geometry.channels, size);
    const patterns = [inkTile(geometry.channels, size), waves, trialTile(geometry, CHECKED_SIDE)];
    const isRoughRight = (planes: Planes) =>
      this.#compare(planes, { tuning, float16: true }).then(
        (levels) => levels <= gpu.float16Levels,
        () => false,
      );
    let bearsFloat16 = (await gpu.start(this.#network)).hasFloat16;
    for (const planes of patterns) {
      bearsFloat16 &&= await isRoughRight(planes);
    }
    if (bearsFloat16) return "float16";
    const levels = !gpu.needsGraph && onnx ? OWN_TYPE_LEVELS : FLOAT32_LEVELS;
    return (await this.#compare(waves, { tuning })) <= levels ? "float32" : "wrong";
  }

  /** Both have run the network before, so neither has anything left to compile. */
  async isGpuFaster(options: GpuOptions): Promise<boolean> {
    const time = async (backend: Backend, side: number, own: GpuOptions) => {
      const once = async () =>
        (await this.#run(backend, { ...own, tile: side }, this.#timedTile(side))).milliseconds;
      const first = await once();
      return first > LONG_MILLISECONDS ? first : Math.min(first, await once());
    };
    for (let round = 0; ; round++) {
      const side = RACED_SIDES[round]!;
      const onGpu = await time(this.#rivals.gpu, side, options);
      const onCpu = await time(this.#rivals.cpu, side, {});
      // Waiting for a result counts against a GPU on small tiles, so only a clear lead ends the race early.
      if (2 * onGpu < onCpu || onGpu > 2 * LONG_MILLISECONDS || side === RACED_SIDES.at(-1))
        return onGpu < onCpu;
    }
  }

  /** In levels. Each finds the tile's gates as it would in a job: made-up ones drive a network out of its range. */
  async #compare(planes: Planes, options: GpuOptions): Promise<number> {
    const { gpu, cpu } = this.#rivals;
    const { geometry } = this.#network;
    const { Inference } = this.#core;
    const plain = { tile: CHECKED_SIDE };
    const outputOf = async (backend: Backend, own: RunnerOptions) => {
      const [sampler, samplerOptions] = backend.abilities.gates ? [backend, own] : [cpu, plain];
      const sample = () => this.#run(sampler, samplerOptions, new Inference(geometry, planes, planes.values));
      const gates = geometry.gateChannels > 0 ? (await sample()).output : new Float32Array();
      return (await this.#run(backend, own, new Inference(geometry, planes, planes.values, gates))).output;
    };
    return largestDifference(await outputOf(gpu, { ...options, ...plain }), await outputOf(cpu, plain));
  }

  #timedTile(side: number): Inference {
    const { geometry } = this.#network;
    const planes = testTile(geometry.channels, inputSize(geometry, side));
    // With closed gates nothing overflows, and they cost the same.
    return new this.#core.Inference(geometry, planes, planes.values, new Float32Array(geometry.gateChannels));
  }

  #run(backend: Backend, options: RunnerOptions, tile: Inference) {
    return deleting(tile, async () => {
      await this.#context.yield();
      const runner = await backend.open(this.#network, { ...options, isTrial: true }, this.#context);
      const start = performance.now();
      await runner.run(tile);
      return { milliseconds: performance.now() - start, output: tile.output() };
    });
  }
}

async function deleting<T>(tile: Inference, use: (tile: Inference) => Promise<T>): Promise<T> {
  try {
    return await use(tile);
  } finally {
    tile.delete();
  }
}
