import { whenAborted } from "../../../api/abort.ts";
import { KakudaiError } from "../../../api/errors.ts";
import type { EngineStatistics } from "../../../api/types.ts";
import type { JobContext } from "../../context.ts";
import type { Abilities, Core, Engine, Inference, PackedNetwork } from "../../core/core.ts";
import { RecentlyUsed } from "../../recently-used.ts";
import { type Backend, inTurns, type LoadedNetwork, type Runner, type RunnerOptions } from "../backend.ts";

/** The engine works for this long between two looks at the messages, which is how soon it can be cancelled. */
const SLICE_MILLISECONDS = 30;
/** Room for small networks that no job is using. A packed cunet (37 MB) must make way for the next. */
const SPARE_BYTES = 16 * 2 ** 20;

interface Packed {
  network: PackedNetwork;
  warm: boolean;
}

/** Runs graphs on our own engine. */
export class EngineBackend implements Backend {
  readonly name = "engine";
  readonly device = "cpu";
  readonly needsGraph = true;
  readonly inFlight = 1;
  readonly abilities: Abilities;
  readonly #core: Core;
  readonly #engine: Engine;
  readonly #inTurn = inTurns();
  readonly #packed = new RecentlyUsed<Packed>(SPARE_BYTES, (packed) => packed.network.delete());

  constructor(core: Core, skipsFlatAreas = true) {
    this.abilities = { gates: true, handover: true, flatAreas: skipsFlatAreas };
    this.#core = core;
    this.#engine = new core.Engine();
  }

  makeRoomFor(networks: LoadedNetwork[]): void {
    if (networks.some(({ key }) => !this.#packed.get(key))) this.#packed.trim(networks);
  }

  async open(network: LoadedNetwork, _options: RunnerOptions, context: JobContext): Promise<Runner> {
    const packed = this.#pack(network);
    return {
      geometry: network.geometry,
      run: (inference, report) => this.#inTurn(() => this.#run(packed, inference, context, report)),
      warmUp: () => {
        if (!packed.warm) this.#engine.warmUp(packed.network);
        packed.warm = true;
      },
    };
  }

  statistics(): EngineStatistics {
    return this.#engine.statistics();
  }

  async #run(
    packed: Packed,
    inference: Inference,
    context: JobContext,
    report?: (fraction: number) => void,
  ): Promise<void> {
    context.signal.throwIfAborted();
    this.#engine.start(packed.network, inference);
    // The pool works on between slices. It must stop before anything that it reads is freed.
    const stopListening = whenAborted(context.signal, () => this.#engine.stop());
    try {
      while (!this.#engine.advance(SLICE_MILLISECONDS)) {
        report?.(this.#engine.progress());
        await context.yield();
      }
      packed.warm = true;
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
    const network = new this.#core.PackedNetwork(graph);
    return this.#packed.add(key, { network, warm: false }, network.bytes());
  }
}
