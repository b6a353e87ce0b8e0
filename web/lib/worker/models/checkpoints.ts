/** Reads a checkpoint in a module of its own, which is fetched on demand and hands the core its graph. */

import type { ModelTraits } from "../../api/types.ts";
import type { LoadedNetwork } from "../backends/backend.ts";
import type { Core, Network } from "../core/core.ts";
import { startModule } from "../core/modules.ts";
import { PLAIN_FORM } from "./forms.ts";

/** As wasm/bindings/on_demand/checkpoint_module.cpp binds it. It is collected with its module's instance. */
interface Checkpoint {
  architecture(): string;
  multiple(): number;
  filling(): string;
  output(): number;
}

interface CheckpointModule {
  /** It hands over each node as soon as that is built. */
  Checkpoint: new (
    file: Uint8Array,
    takeNode: (node: Uint8Array) => void,
  ) => Checkpoint;
}

/** Its form is its family's unless the caller states another: some models are meant to change the colours. */
function inStatedForm(graph: Network, { range = 1, order }: ModelTraits): Network {
  if (range === 1 && order !== "bgr") return graph;
  using plain = graph;
  return plain.adapted({ ...PLAIN_FORM, inputRange: range, outputRange: range, bgr: order === "bgr" });
}

export async function readCheckpoint(
  core: Core,
  file: Uint8Array,
  traits: ModelTraits,
): Promise<Pick<LoadedNetwork, "graph" | "geometry" | "architecture">> {
  const module = await startModule<CheckpointModule>("checkpoint");
  using receiver = new core.GraphReceiver();
  const checkpoint = new module.Checkpoint(file, (node) => receiver.add(node));
  const graph = inStatedForm(receiver.finish(checkpoint.output()), traits);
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
