/** Reads a checkpoint in a module of its own, which is fetched on demand and hands the core its graph. */

import type { ModelTraits } from "../../api/types.ts";
import type { LoadedNetwork } from "../backends/backend.ts";
import { startModule } from "../codecs/modules.ts";
import type { Core, Network } from "../core/core.ts";
import { PLAIN_FORM } from "./forms.ts";

/** As wasm/bindings/on_demand/checkpoint_module.cpp binds it. It is collected with its module's instance. */
interface Checkpoint {
  architecture(): string;
  multiple(): number;
  filling(): string;
  nodeCount(): number;
  takeNode(index: number): Uint8Array;
}

function graphOf(core: Core, checkpoint: Checkpoint): Network {
  using receiver = new core.GraphReceiver();
  for (let index = 0; index < checkpoint.nodeCount(); index++) receiver.add(checkpoint.takeNode(index));
  return receiver.finish();
}

/** Its form is its family's unless the caller states another: some models are meant to change the colours. */
function inStatedForm(core: Core, checkpoint: Checkpoint, { range = 1, order }: ModelTraits): Network {
  if (range === 1 && order !== "bgr") return graphOf(core, checkpoint);
  using plain = graphOf(core, checkpoint);
  return plain.adapted({ ...PLAIN_FORM, inputRange: range, outputRange: range, bgr: order === "bgr" });
}

export async function readCheckpoint(
  core: Core,
  file: Uint8Array,
  traits: ModelTraits,
): Promise<Pick<LoadedNetwork, "graph" | "geometry" | "architecture">> {
  const module = await startModule<{ Checkpoint: new (file: Uint8Array) => Checkpoint }>("checkpoint");
  const checkpoint = new module.Checkpoint(file);
  const graph = inStatedForm(core, checkpoint, traits);
  const geometry = graph.geometry();
  const multiple = Math.max(geometry.multiple, checkpoint.multiple());
  return {
    graph,
    geometry: {
      ...geometry,
      multiple,
      padsItself: true,
      filling: multiple > 1 ? checkpoint.filling() : geometry.filling,
    },
    architecture: checkpoint.architecture(),
  };
}
