/** From a network's files to its graph and its geometry. */

import type { CatalogueModel, CatalogueNetwork } from "../../api/catalogue.ts";
import { hasCode, KakudaiError } from "../../api/errors.ts";
import type { UserFiles } from "../../api/protocol.ts";
import { blended, type LoadedNetwork } from "../backends/backend.ts";
import type { JobContext } from "../context.ts";
import type { Core, Geometry, Network, OnnxDescription } from "../core/core.ts";

type Parsed = Omit<LoadedNetwork, "key" | "kind" | "name">;

/** Learns the geometry of a network that has no graph. */
export interface Prober {
  probe(model: { bytes: Uint8Array; description: OnnxDescription }, context: JobContext): Promise<Geometry>;
}

function measured(graph: Network): Parsed {
  return { graph, geometry: graph.geometry() };
}

/** Gives nothing for a file that only ONNX Runtime can run. */
function readOnnx(core: Core, onnx: Uint8Array<ArrayBuffer>, addsInput: boolean): Parsed | undefined {
  try {
    const network = measured(core.readOnnx(onnx, addsInput));
    return network.geometry.stopsAtEdges ? { ...network, onnx } : network;
  } catch (error) {
    if (hasCode(error, "unsupported-model")) return undefined;
    throw error;
  }
}

export function readCatalogueNetwork(
  core: Core,
  { format, geometry, unread }: CatalogueModel,
  { scale, addsInput }: CatalogueNetwork,
  [first, second]: Uint8Array<ArrayBuffer>[],
): Parsed {
  const graph =
    format === "ncnn"
      ? measured(core.readNcnn(first!, second!, addsInput))
      : readOnnx(core, first!, addsInput);
  if (graph && graph.geometry.scale !== scale) {
    graph.graph?.delete();
    throw new KakudaiError(
      "bad-model",
      `It enlarges ${graph.geometry.scale} times, and not ${scale}. Fetch it again.`,
    );
  }
  const network = graph ?? {
    onnx: first,
    geometry: blended({ ...core.defaultGeometry(), scale, ...unread }),
  };
  return { ...network, geometry: { ...network.geometry, ...geometry }, isKnown: !unread };
}

export async function readUserNetwork(
  core: Core,
  prober: Prober,
  files: UserFiles["files"],
  context: JobContext,
): Promise<Parsed> {
  if (!("onnx" in files)) return measured(core.readNcnn(files.param, files.bin, false));
  const { onnx } = files;
  const description = core.describeOnnx(onnx);
  return (
    readOnnx(core, onnx, false) ?? {
      onnx,
      geometry: await prober.probe({ bytes: onnx, description }, context),
    }
  );
}
