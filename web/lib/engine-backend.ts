import { whenAborted } from "./abort.ts";
import type { Backend, Control, LoadedNetwork, Runner } from "./backend.ts";
import type { Core, Engine, PackedNetwork } from "./core.ts";
import { KakudaiError } from "./errors.ts";
import { RecentlyUsed } from "./loading/recently-used.ts";
import type { Size } from "./types.ts";

/** The engine works for this long between two looks at the messages, which is how soon it can be cancelled. */
const SLICE_MILLISECONDS = 30;
/** Room for small networks that no job is using. A packed cunet (37 MB) must make way for the next. */
const SPARE_BYTES = 16 * 2 ** 20;

interface Packed {
  network: PackedNetwork;
  warm: boolean;
}

/** Runs convolutional networks on our own engine. */
export class EngineBackend implements Backend {
  readonly name = "engine";
  readonly engine: Engine;
  readonly #core: Core;
  readonly #packed = new RecentlyUsed<Packed>(SPARE_BYTES, (packed) => packed.network.delete());

  constructor(core: Core) {
    this.#core = core;
    this.engine = new core.Engine();
  }

  /** Frees earlier jobs' networks if this job has any to pack. */
  makeRoomFor(networks: LoadedNetwork[]): void {
    if (networks.some(({ key }) => !this.#packed.get(key))) this.#packed.trim(networks);
  }

  async open(network: LoadedNetwork, _tile: number, control: Control): Promise<Runner> {
    const packed = this.#pack(network);
    return {
      geometry: network.geometry,
      run: async (_request, job, report) => {
        control.signal.throwIfAborted();
        this.engine.start(packed.network, job);
        await this.#finish(control, report);
        packed.warm = true;
      },
    };
  }

  /** Runs one [1, channels, height, width] tensor outside any job. With no gates given, it finds its own. */
  async runTensor(
    network: LoadedNetwork,
    size: Size,
    input: Float32Array,
    gates: Float32Array,
    control: Control,
  ): Promise<Float32Array<ArrayBuffer>> {
    control.signal.throwIfAborted();
    const packed = this.#pack(network);
    const tensor = new this.#core.LoneTensor(network.graph!, size, input, gates);
    try {
      this.engine.startAlone(packed.network, tensor);
      await this.#finish(control);
      return tensor.output();
    } finally {
      tensor.delete();
    }
  }

  warmUp(network: LoadedNetwork): void {
    const packed = this.#pack(network);
    if (!packed.warm) this.engine.warmUp(packed.network);
    packed.warm = true;
  }

  async #finish(control: Control, report?: (fraction: number) => void): Promise<void> {
    // The pool works on between slices. It must stop before anything that it reads is freed.
    const stopListening = whenAborted(control.signal, () => this.engine.stop());
    try {
      while (!this.engine.advance(SLICE_MILLISECONDS)) {
        report?.(this.engine.progress());
        await control.breathe();
      }
    } finally {
      stopListening();
    }
  }

  #pack({ key, name, graph }: LoadedNetwork): Packed {
    if (!graph) {
      const message = `The engine cannot run the model ${name}. Use the back end "auto" or "ort-wasm".`;
      throw new KakudaiError("unsupported-model", message);
    }
    const kept = this.#packed.get(key);
    if (kept) return kept;
    const network = new this.#core.Network(graph);
    return this.#packed.add(key, { network, warm: false }, network.bytes());
  }
}
