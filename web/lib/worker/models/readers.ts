/** From a network's files to its graph and its geometry. */

import type { CatalogueModel, CatalogueNetwork } from "../../api/catalogue.ts";
import { hasCode } from "../../api/errors.ts";
import type { UserFiles } from "../../api/protocol.ts";
import type { LoadedNetwork } from "../backends/backend.ts";
import type { JobContext } from "../context.ts";
import type { Core, Geometry, Network, OnnxDescription } from "../core/core.ts";

type Parsed = Omit<LoadedNetwork, "key" | "name">;

/** Learns the geometry of a network that has no graph. */
export interface Prober {
  probe(model: { bytes: Uint8Array; description: OnnxDescription }, context: JobContext): Promise<Geometry>;
}

function measured(graph: Network, stated = {}): Parsed {
  return { graph, geometry: { ...graph.geometry(), ...stated } };
}

export function readCatalogueNetwork(
  core: Core,
  { format, opaque }: CatalogueModel,
  { scale, addsInput, geometry }: CatalogueNetwork,
  [first, second]: Uint8Array<ArrayBuffer>[],
): Parsed {
  if (opaque) return { onnx: first, geometry: { ...core.defaultGeometry(), scale, ...geometry } };
  return measured(
    format === "ncnn" ? core.readNcnn(first!, second!, addsInput) : core.readOnnx(first!, addsInput),
    geometry,
  );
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
  try {
    return measured(core.readOnnx(onnx, false));
  } catch (error) {
    if (!hasCode(error, "unsupported-model")) throw error;
  }
  return { onnx, geometry: await prober.probe({ bytes: onnx, description }, context) };
}
