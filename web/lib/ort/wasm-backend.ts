import type { Backend, Control, LoadedNetwork, Runner } from "../backend.ts";
import type { Provider } from "./provider.ts";
import { fixedSize, runTile, type Shapes, tileGeometry } from "./tiles.ts";

/** Runs any network on ONNX Runtime Web's CPU threads. */
export class WasmBackend implements Backend {
  readonly name = "ort-wasm";
  readonly #provider: Provider;
  readonly #shapes: Shapes;

  constructor(provider: Provider, shapes: Shapes) {
    this.#provider = provider;
    this.#shapes = shapes;
  }

  async open(network: LoadedNetwork, tile: number, control: Control): Promise<Runner> {
    const geometry = tileGeometry(network, tile, this.#shapes);
    const session = () => this.#provider.session(network, { size: fixedSize(geometry) }, control);
    await session();
    return {
      geometry,
      run: async (request, job) => job.setOutput(await runTile(await session(), network, request, job)),
    };
  }
}
