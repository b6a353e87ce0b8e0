import { KakudaiError } from "../../api/errors.ts";
import type { Settings } from "../../api/settings.ts";
import type { Executor, LoadedNetwork, Runner } from "../backends/backend.ts";
import type { Selector } from "../backends/selector.ts";
import type { JobContext } from "../context.ts";
import type { Abilities, Inference, PassSpec } from "../core/core.ts";
import type { Plan } from "../models/planner.ts";

/** A plan whose networks are open on an executor. */
export interface OpenPlan {
  executor: Executor;
  abilities: Abilities;
  /** Both are in the order of their numbers in `passes`. */
  networks: LoadedNetwork[];
  runners: Runner[];
  passes: PassSpec[];
  /** 0 for automatic. */
  tile: number;
  /** Runs an inference on whichever network it names. */
  run: Runner["run"];
}

/** Pasting would clamp them to black or white. A GPU that gave them has made way for the CPU by now. */
function brokenOutput({ name }: LoadedNetwork): KakudaiError {
  return new KakudaiError(
    "unsupported-model",
    `The model ${name} gave values that are not numbers (NaN or infinity) for this picture. Use another model.`,
  );
}

export async function openPlan(
  selector: Selector,
  plan: Plan,
  settings: Settings,
  context: JobContext,
): Promise<OpenPlan> {
  const networks = [...new Set(plan.passes.flatMap(({ colour, alpha = colour }) => [colour, alpha]))];
  const executor = await selector.choose(settings.backend, networks);
  const tile = settings.tile === "auto" ? 0 : settings.tile;

  const runners: Runner[] = [];
  for (const network of networks) {
    await context.yield();
    runners.push(await executor.open(network, { tile }, context));
  }

  const passes = plan.passes.map(({ colour, alpha }) => ({
    geometry: runners[networks.indexOf(colour)]!.geometry,
    colourNetwork: networks.indexOf(colour),
    alphaNetwork: alpha && networks.indexOf(alpha),
  }));
  const runnerFor = (inference: Inference) =>
    inference.computesGates() && !executor.abilities.gates
      ? selector.forGates.open(networks[inference.network()]!, { tile }, context)
      : runners[inference.network()]!;
  const run: Runner["run"] = async (inference, report) => {
    await (await runnerFor(inference)).run(inference, report);
    if (!inference.isOutputFinite()) throw brokenOutput(networks[inference.network()]!);
  };
  // Flat areas are a permission, which the back end for gates may use where the executor would not.
  const flatAreas = executor.abilities.flatAreas || selector.forGates.abilities.flatAreas;
  return { executor, abilities: { ...executor.abilities, flatAreas }, networks, runners, passes, tile, run };
}
