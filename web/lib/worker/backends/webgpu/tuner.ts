/** Chooses the fastest candidate for each kind of layer, by timing them all on the heaviest layer of that kind. */

import type { GpuDispatch, Inference } from "../../core/core.ts";
import { ALL_SECTIONS, type Tuning } from "../backend.ts";
import type { Gpu, StoredNetwork } from "./gpu.ts";
import { CANDIDATES, FLOAT16_CANDIDATES, type Variant } from "./kernels.ts";
import { timeDispatches } from "./timing.ts";

/** Long against the time that a submission takes by itself. */
const TIMED_MILLISECONDS = 20;
const MOST_REPEATS = 64;
/** A kind with less of the network's work keeps the default. */
const LEAST_SHARE = 0.03;
/** Float16 costs accuracy and a longer validation, so it must be this much faster. */
const FLOAT16_GAIN = 1.1;

const workOf = (dispatches: GpuDispatch[]) => dispatches.reduce((sum, { work }) => sum + work, 0);

export async function tune(
  gpu: Gpu,
  network: StoredNetwork & Pick<Variant, "float16">,
  inference: Inference,
  signal: AbortSignal,
): Promise<Tuning> {
  const { dispatches: all } = await gpu.programFor(network, inference);
  const ofKind = (dispatches: GpuDispatch[], kind: string, step?: number) =>
    dispatches.filter((own) => network.kernels[own.kernel]!.kind === kind && own.step === (step ?? own.step));
  const usable = Object.keys(CANDIDATES).filter(
    (name) => CANDIDATES[name]!.sharing !== "subgroup" || gpu.adapter.hasSubgroups,
  );

  /** Infinite where the candidate does not compile, or does not apply. */
  async function timeStep(
    step: number,
    kind: string,
    type: keyof Tuning,
    name: string,
    repeats: number,
  ): Promise<number> {
    signal.throwIfAborted();
    const tuning = { float32: {}, float16: {}, [type]: { [kind]: name } };
    const variant = { ...network, tuning, float16Sections: type === "float16" ? ALL_SECTIONS : 0 };
    const { upload, dispatches } = await gpu.programFor(variant, inference);
    const own = ofKind(dispatches, kind, step);
    if (own.length === 0) return Number.POSITIVE_INFINITY;
    return timeDispatches(gpu, variant, { upload, dispatches: own }, repeats).catch(
      () => Number.POSITIVE_INFINITY,
    );
  }

  async function fastest(step: number, kind: string, type: keyof Tuning, names: string[], repeats: number) {
    let best = { name: "", time: Number.POSITIVE_INFINITY };
    // Some drivers finish compiling at the first dispatch, so the better of two rounds counts.
    for (const name of [...names, ...names]) {
      const time = await timeStep(step, kind, type, name, repeats);
      if (time < best.time) best = { name, time };
    }
    return best;
  }

  const tuning: Tuning = { float32: {}, float16: {} };
  for (const kind of ["wide", "filter", "linear"]) {
    const own = ofKind(all, kind);
    if (workOf(own) < LEAST_SHARE * workOf(all)) continue;
    const [step] = [...new Set(own.map((dispatch) => dispatch.step))].sort(
      (first, second) => workOf(ofKind(own, kind, second)) - workOf(ofKind(own, kind, first)),
    ) as [number];
    let repeats = 1;
    const isShort = async () =>
      repeats * (await timeStep(step, kind, "float32", usable[0]!, repeats)) < TIMED_MILLISECONDS;
    while (repeats < MOST_REPEATS && (await isShort())) repeats *= 2;

    let { name, time } = await fastest(step, kind, "float32", usable, repeats);
    tuning.float32[kind] = name;
    const winograd = kind === "wide" && (await fastest(step, "winograd", "float32", usable, repeats));
    if (winograd && winograd.time < time) {
      tuning.float32.winograd = winograd.name;
      time = winograd.time;
    }
    const halves =
      network.lowered.hasHalfWeights() && (await fastest(step, kind, "float16", FLOAT16_CANDIDATES, repeats));
    if (halves && FLOAT16_GAIN * halves.time < time) tuning.float16[kind] = halves.name;
  }
  return tuning;
}
