import pLimit from "p-limit";
import type { JobContext } from "../../context.ts";
import type { Core } from "../../core/core.ts";
import { findAdapterHere } from "../adapter.ts";
import {
  fixedSize,
  type GpuBackend,
  type LoadedNetwork,
  NO_ABILITIES,
  overflow,
  type Runner,
  type RunnerOptions,
  type StartedGpu,
} from "../backend.ts";
import { Gpu } from "./gpu.ts";
import { runTile, type Shapes, tileGeometry } from "./tiles.ts";

/** Runs any network on ONNX Runtime Web's WebGPU kernels. */
export class OrtWebGpuBackend implements GpuBackend {
  readonly name = "ort-webgpu";
  readonly device = "gpu";
  readonly needsGraph = false;
  readonly abilities = NO_ABILITIES;
  readonly inFlight = 1;
  readonly float16Levels = 2;
  readonly findAdapter = findAdapterHere;
  /** ONNX Runtime has been loaded. */
  isCached = false;
  readonly #core: Core;
  readonly #shapes: Shapes;
  readonly #inTurn = pLimit(1);
  #gpu: Promise<Gpu> | undefined;

  constructor(core: Core, shapes: Shapes) {
    this.#core = core;
    this.#shapes = shapes;
  }

  async start(): Promise<StartedGpu> {
    const gpu = await this.#connect();
    return { adapter: gpu.adapter, kernelsVersion: await gpu.version() };
  }

  async open(network: LoadedNetwork, { tile, float16 }: RunnerOptions, context: JobContext): Promise<Runner> {
    const gpu = await this.#connect();
    // Only a graph can be written with another type.
    if (float16 && (network.onnx || !gpu.adapter.hasFloat16)) throw new Error("it cannot use float16 here");
    const geometry = tileGeometry(this.#core, network, tile, this.#shapes);
    const variant = { size: fixedSize(geometry), float16 };
    return {
      geometry,
      run: (inference) =>
        this.#inTurn(async () => {
          const output = await gpu.use(network, variant, context, (session) =>
            runTile(session, network, inference),
          );
          this.isCached = true;
          if (!output.values.every(Number.isFinite)) throw overflow();
          inference.setOutput(output.values, output);
        }),
    };
  }

  #connect(): Promise<Gpu> {
    this.#gpu ??= Gpu.start(this.#core);
    return this.#gpu;
  }
}
