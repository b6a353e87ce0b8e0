import pLimit from "p-limit";
import { whenAborted } from "../../../api/abort.ts";
import { KakudaiError } from "../../../api/errors.ts";
import type { EngineStatistics, UnstableOptions } from "../../../api/types.ts";
import type { JobContext } from "../../context.ts";
import type { Abilities, Core, Engine, Inference, PackedNetwork } from "../../core/core.ts";
import { RecentlyUsed } from "../../recently-used.ts";
import type { CpuBackend, LoadedNetwork, Runner, RunnerOptions } from "../backend.ts";
import { largestDifference, trialTile } from "../planes.ts";

/** The engine works for this long between two looks at the messages, which is how soon it can be cancelled. */
const SLICE_MILLISECONDS = 30;
/** While a GPU waits for this thread to take its results and submit more. */
const SHARED_SLICE_MILLISECONDS = 4;
/** Memory for small networks that no job is using. A packed cunet (37 MB) must make way for the next. */
const SPARE_BYTES = 16 * 2 ** 20;
/** How far 16-bit products may move a test tile. With rounding, a picture then stays within 1 level. */
const INTEGER_LEVELS = 0.4;

interface Packed {
  network: PackedNetwork;
  warm: boolean;
}

/** Runs graphs on our own engine. */
export class EngineBackend implements CpuBackend {
  readonly name = "engine";
  readonly device = "cpu";
  readonly needsGraph = true;
  readonly inFlight = 1;
  readonly abilities: Abilities;
  readonly #core: Core;
  readonly #favoursIntegers: boolean;
  readonly #engine: Engine;
  readonly #inTurn = pLimit(1);
  readonly #packed = new RecentlyUsed<Packed>(SPARE_BYTES, (packed) => packed.network[Symbol.dispose]());

  constructor(core: Core, { skipFlatAreas = true, floatProducts = false }: UnstableOptions = {}) {
    this.abilities = {
      gates: true,
      wholeBytes: 2 ** 31 - 1,
      handsAcross: true,
      handsDown: true,
      flatAreas: skipFlatAreas,
    };
    this.#favoursIntegers = !floatProducts && core.processorFavoursIntegers();
    this.#core = core;
    this.#engine = new core.Engine();
  }

  evictExcept(networks: LoadedNetwork[]): void {
    this.#engine.freeHalos();
    if (networks.some(({ key }) => !this.#packed.get(key))) this.#packed.trim(networks);
  }

  async open(network: LoadedNetwork, { sharesThread }: RunnerOptions, context: JobContext): Promise<Runner> {
    const packed = await this.#inTurn(() => this.#pack(network, context));
    return {
      geometry: network.geometry,
      run: (inference, report) =>
        this.#inTurn(() => this.#run(packed, inference, context, report, sharesThread)),
      warmUp: () =>
        this.#inTurn(() => {
          if (!packed.warm) this.#engine.warmUp(packed.network);
          packed.warm = true;
        }),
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
    sharesThread?: () => boolean,
  ): Promise<void> {
    context.signal.throwIfAborted();
    this.#engine.start(packed.network, inference);
    // The pool works on between slices. It must stop before anything that it reads is freed.
    const stopListening = whenAborted(context.signal, () => this.#engine.stop());
    try {
      while (!this.#engine.advance(sharesThread?.() ? SHARED_SLICE_MILLISECONDS : SLICE_MILLISECONDS)) {
        report?.(this.#engine.progress());
        await context.yield();
      }
      packed.warm = true;
    } finally {
      stopListening();
    }
  }

  async #pack(loaded: LoadedNetwork, context: JobContext): Promise<Packed> {
    const { key, name, graph, isKnown } = loaded;
    if (!graph) {
      const message = `The engine cannot run the model ${name}. Use the back end "auto" or "ort-wasm".`;
      throw new KakudaiError("unsupported-model", message);
    }
    const kept = this.#packed.get(key);
    if (kept) return kept;
    let network = new this.#core.PackedNetwork(graph, this.#favoursIntegers);
    if (!isKnown && network.usesIntegers()) {
      using integers = network;
      network = await this.#integersOrFloats(integers, loaded, context);
    }
    return this.#packed.add(key, { network, warm: false }, network.byteLength());
  }

  /** 16-bit products lose small values beside huge ones, which only running a network shows. It gives a new handle. */
  async #integersOrFloats(
    integers: PackedNetwork,
    { graph, geometry }: LoadedNetwork,
    context: JobContext,
  ): Promise<PackedNetwork> {
    // A network that pads itself needs no context, which would be most of this tile.
    const tile = trialTile(geometry.padsItself ? { ...geometry, context: 0, overlap: 0 } : geometry);
    const outputOf = async (network: PackedNetwork) => {
      await context.yield();
      using inference = new this.#core.Inference(geometry, tile, tile.values, new Float32Array());
      await this.#run({ network, warm: false }, inference, context);
      return inference.output();
    };
    const rounded = await outputOf(integers);
    using floats = new this.#core.PackedNetwork(graph!, false);
    return (largestDifference(await outputOf(floats), rounded) <= INTEGER_LEVELS ? integers : floats).clone();
  }
}
