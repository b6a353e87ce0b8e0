import pLimit from "p-limit";
import { hasCode, KakudaiError } from "../../../api/errors.ts";
import type { JobContext } from "../../context.ts";
import type { Core, Geometry } from "../../core/core.ts";
import {
  type CpuBackend,
  fixedSize,
  type LoadedNetwork,
  NO_ABILITIES,
  type Runner,
  type RunnerOptions,
} from "../backend.ts";
import { probeGeometry } from "./probe.ts";
import { Provider } from "./provider.ts";
import type { OnnxModel } from "./session.ts";
import { runTile, type Shapes, tileGeometry } from "./tiles.ts";

/** Runs any network on ONNX Runtime Web's CPU threads. */
export class WasmBackend implements CpuBackend {
  readonly name = "ort-wasm";
  readonly device = "cpu";
  readonly needsGraph = false;
  readonly abilities = NO_ABILITIES;
  readonly inFlight = 1;
  readonly #core: Core;
  readonly #provider: Provider;
  readonly #shapes: Shapes;
  readonly #inTurn = pLimit(1);

  constructor(core: Core, shapes: Shapes) {
    this.#core = core;
    this.#provider = new Provider(core);
    this.#shapes = shapes;
  }

  async open(network: LoadedNetwork, { tile }: RunnerOptions, context: JobContext): Promise<Runner> {
    const geometry = tileGeometry(this.#core, network, tile, this.#shapes);
    const session = () => this.#provider.session(network, { size: fixedSize(geometry) }, context);
    await this.#inTurn(session);
    return {
      geometry,
      run: (inference) =>
        this.#inTurn(async () => {
          const output = await runTile(await session(), network, inference);
          inference.setOutput(output.values, output);
        }),
    };
  }

  /** Learns a network's geometry by running it. */
  async probe(model: OnnxModel, context: JobContext): Promise<Geometry> {
    const session = await this.#provider.build(model, undefined, context).catch((error) => {
      throw hasCode(error, "backend-failed") ? new KakudaiError("unsupported-model", error.message) : error;
    });
    try {
      return await probeGeometry((tile) => context.yield().then(() => session.run(tile)), model.description);
    } finally {
      await session.release();
    }
  }
}
