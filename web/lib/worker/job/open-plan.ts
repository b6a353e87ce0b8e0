import { KakudaiError } from "../../api/errors.ts";
import type { Settings } from "../../api/settings.ts";
import type { LoadedNetwork, Runner } from "../backends/backend.ts";
import type { Devices } from "../backends/dispatch/devices.ts";
import type { Dispatcher } from "../backends/dispatch/dispatcher.ts";
import type { JobContext } from "../context.ts";
import type { Abilities, PassSpec } from "../core/core.ts";
import type { ModelPlan } from "../models/planner.ts";

/** A plan whose networks are open on their devices. */
export interface OpenPlan {
  dispatcher: Dispatcher;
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
  devices: Devices,
  plan: ModelPlan,
  settings: Settings,
  context: JobContext,
): Promise<OpenPlan> {
  const networks = [...new Set(plan.passes.flatMap(({ colour, alpha = colour }) => [colour, alpha]))];
  const dispatcher = await devices.dispatcherFor(settings.backend, networks, context);
  const tile = settings.tile === "auto" ? 0 : settings.tile;

  const runners: Runner[] = [];
  for (const network of networks) {
    await context.yield();
    runners.push(await dispatcher.open(network, tile));
  }

  const passes = plan.passes.map(({ colour, alpha }) => ({
    geometry: runners[networks.indexOf(colour)]!.geometry,
    colourNetwork: networks.indexOf(colour),
    alphaNetwork: alpha && networks.indexOf(alpha),
  }));
  const { abilities } = dispatcher;
  const run: Runner["run"] = async (inference, report) => {
    const runner =
      inference.computesGates() && !abilities.gates
        ? await devices.forGates.open(networks[inference.network()]!, { tile }, context)
        : runners[inference.network()]!;
    await runner.run(inference, report);
    if (!inference.isOutputFinite()) throw brokenOutput(networks[inference.network()]!);
  };
  // Flat areas are a permission, which the back end for gates may use where the others would not.
  const flatAreas = abilities.flatAreas || devices.forGates.abilities.flatAreas;
  return { dispatcher, abilities: { ...abilities, flatAreas }, networks, runners, passes, tile, run };
}
