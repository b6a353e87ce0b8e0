import type { JobContext } from "../context.ts";
import type { LoadedNetwork } from "./backend.ts";
import type { GpuTrials } from "./gpu-trials.ts";
import type { Rivals } from "./test-tiles.ts";

/** A race holds a job up for about a second, so it is run once the CPU has spent as long on the network. */
const RACE_MILLISECONDS = 1000;
const WARM_UP_MILLISECONDS = 250;

/** Decides when work on the CPU has grown long enough to be worth a trial of the GPU. It lasts through a batch. */
export class Patience {
  readonly #rivals: Rivals;
  readonly #trials: GpuTrials;
  /** The running job's first. */
  network: LoadedNetwork;
  #spent = 0;
  #gpu: "cold" | "warming" | "warm" | "useless" = "cold";

  constructor(rivals: Rivals, trials: GpuTrials, network: LoadedNetwork) {
    this.#rivals = rivals;
    this.#trials = trials;
    this.network = network;
  }

  spend(milliseconds: number): void {
    this.#spent += milliseconds;
  }

  /** Call it between two tiles. It says where the rest of the job should run. */
  async consider(context: JobContext): Promise<"undecided" | "cpu" | "gpu"> {
    if (this.#gpu === "cold" && this.#spent >= WARM_UP_MILLISECONDS) {
      this.#gpu = "warming";
      void this.#trials.warmUp(this.#rivals, this.network, context).then((isWarm) => {
        this.#gpu = isWarm ? "warm" : context.signal.aborted ? "cold" : "useless";
      });
    }
    if (this.#gpu !== "warm" || this.#spent < RACE_MILLISECONDS) return "undecided";
    await this.#trials.race(this.#rivals, this.network, context);
    return (await this.#trials.hasWon(this.#rivals, this.network)) ? "gpu" : "cpu";
  }
}
