import type { JobContext } from "../../context.ts";
import type { Core, Inference } from "../../core/core.ts";
import {
  ALL_SECTIONS,
  type Backend,
  type CpuBackend,
  type GpuBackend,
  inputSize,
  type LoadedNetwork,
  type RunnerOptions,
  SECTIONS,
  type Tuning,
} from "../backend.ts";
import { inkTile, largestDifference, type Planes, testTile, trialTile } from "../planes.ts";

const TEST_SIDE = 24;
const FLOAT32_LEVELS = 1;
/** A network that runs from its own file keeps that file's type, which may be float16. */
const OWN_TYPE_LEVELS = 2;

export type Precision = Required<Pick<RunnerOptions, "float16" | "float16Sections">>;

export const usesFloat16 = ({ float16, float16Sections }: Precision) => float16 || float16Sections !== 0;

/** A test tile, and the CPU's output for it. */
export interface Reference {
  planes: Planes;
  expected: Float32Array;
}

/**
 * Says whether a GPU gives the right numbers for a network, and in which precision. A GPU can be wrong in silence:
 * ONNX Runtime 1.31 was, for a strided convolution of 6 channels.
 */
export class Validator {
  readonly #core: Core;
  readonly #cpu: CpuBackend;
  readonly #network: LoadedNetwork;
  readonly #context: JobContext;

  constructor(core: Core, cpu: CpuBackend, network: LoadedNetwork, context: JobContext) {
    this.#core = core;
    this.#cpu = cpu;
    this.#network = network;
    this.#context = context;
  }

  /** The CPU's part. Its tiles are queued at once, so that a running job's tiles do not come between them. */
  async computeReferences(): Promise<Reference[]> {
    const { geometry } = this.#network;
    const size = inputSize(geometry, TEST_SIDE);
    // No one pattern brings out the worst in every network.
    const patterns = [
      inkTile(geometry.channels, size),
      testTile(geometry.channels, size),
      trialTile(geometry, TEST_SIDE),
    ];
    const references = patterns.map(async (planes) => ({
      planes,
      expected: await this.#outputOf(this.#cpu, {}, this.#inferenceOf(planes, new Float32Array())),
    }));
    await Promise.allSettled(references);
    return Promise.all(references);
  }

  /**
   * Takes as much float16 as keeps every test tile near the CPU's: first for the maps, and then section by section for the
   * products. Gives nothing where the GPU is wrong even in float32.
   */
  async validate(
    gpu: GpuBackend,
    tuning: Tuning | undefined,
    mayUseFloat16: boolean,
    references: Reference[],
  ): Promise<Precision | undefined> {
    let precision: Precision = { float16: false, float16Sections: 0 };
    const adoptIfRight = async (change: Partial<Precision>) => {
      const options = { ...precision, ...change, tuning };
      for (const reference of references) {
        const levels = await this.#errorOf(gpu, options, reference).catch(() => Number.NaN);
        this.#context.signal.throwIfAborted();
        if (!(levels <= gpu.float16Levels)) return false;
      }
      precision = { ...precision, ...change };
      return true;
    };
    if (mayUseFloat16) await adoptIfRight({ float16: true });
    const gainsFromFloat16 = mayUseFloat16 && Object.keys(tuning?.float16 ?? {}).length > 0;
    if (gainsFromFloat16 && !(await adoptIfRight({ float16Sections: ALL_SECTIONS }))) {
      for (let section = 0; section < SECTIONS; section++) {
        await adoptIfRight({ float16Sections: precision.float16Sections | (1 << section) });
      }
    }
    if (usesFloat16(precision)) return precision;
    const allowed = !gpu.needsGraph && this.#network.onnx ? OWN_TYPE_LEVELS : FLOAT32_LEVELS;
    return (await this.#errorOf(gpu, { tuning }, references[1]!)) <= allowed ? precision : undefined;
  }

  /** In levels. The gates are sampled as in a job, because made-up ones drive a network out of its range. */
  async #errorOf(gpu: GpuBackend, options: Partial<RunnerOptions>, { planes, expected }: Reference) {
    const { geometry } = this.#network;
    let gates: Float32Array = new Float32Array();
    if (geometry.gateChannels > 0) {
      const [sampler, own] = gpu.abilities.gates ? [gpu, options] : [this.#cpu, {}];
      gates = await this.#outputOf(sampler, own, new this.#core.Inference(geometry, planes, planes.values));
    }
    return largestDifference(await this.#outputOf(gpu, options, this.#inferenceOf(planes, gates)), expected);
  }

  #inferenceOf(planes: Planes, gates: Float32Array): Inference {
    return new this.#core.Inference(this.#network.geometry, planes, planes.values, gates);
  }

  /** Frees the inference. */
  async #outputOf(
    backend: Backend,
    options: Partial<RunnerOptions>,
    given: Inference,
  ): Promise<Float32Array> {
    using inference = given;
    this.#context.signal.throwIfAborted();
    const all = { ...options, tile: TEST_SIDE, isTest: true };
    await (await backend.open(this.#network, all, this.#context)).run(inference);
    return inference.output();
  }
}
