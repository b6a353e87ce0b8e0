/** From a network's files to its graph and its geometry. */

import type { CatalogueModel, CatalogueNetwork } from "../../api/catalogue.ts";
import { hasCode, KakudaiError } from "../../api/errors.ts";
import type { UserFiles } from "../../api/protocol.ts";
import { blended, type LoadedNetwork } from "../backends/backend.ts";
import type { JobContext } from "../context.ts";
import type { Core, Geometry, Network, OnnxDescription } from "../core/core.ts";
import { PLAIN_FORM } from "./forms.ts";

type Parsed = Omit<LoadedNetwork, "key" | "kind" | "name">;
type Content = Uint8Array<ArrayBuffer>;

/** Learns the geometry of a network that has no graph. */
export interface Prober {
  probe(model: { bytes: Uint8Array; description: OnnxDescription }, context: JobContext): Promise<Geometry>;
}

function measured(graph: Network): Parsed {
  return { graph, geometry: graph.geometry() };
}

/** `withoutGraph` gives the geometry of a file that only ONNX Runtime can run. */
async function readOnnx(core: Core, onnx: Content, withoutGraph: () => Promise<Geometry>): Promise<Parsed> {
  try {
    const network = measured(core.readOnnx(onnx));
    return network.geometry.stopsAtEdges ? { ...network, onnx } : network;
  } catch (error) {
    if (!hasCode(error, "unsupported-model")) throw error;
    return { onnx, geometry: await withoutGraph(), engineRefusal: error.message };
  }
}

/** Gives the graph that `derive` makes of others, and frees those. */
function replacing(graphs: Network[], derive: (...graphs: Network[]) => Network): Network {
  try {
    return derive(...graphs);
  } finally {
    for (const graph of graphs) graph.delete();
  }
}

function readNcnn(
  core: Core,
  { addsInput, mixedShare }: CatalogueNetwork,
  [param, bin, ...second]: Content[],
): Parsed {
  let graph = core.readNcnn(param!, bin!);
  if (mixedShare) {
    graph = replacing([graph, core.readNcnn(second[0]!, second[1]!)], (one, other) =>
      one.mixedWith(other, mixedShare),
    );
  }
  return measured(
    addsInput ? replacing([graph], (bare) => bare.adapted({ ...PLAIN_FORM, addsInput })) : graph,
  );
}

export async function readCatalogueNetwork(
  core: Core,
  { format, geometry, unread }: CatalogueModel,
  listed: CatalogueNetwork,
  contents: Content[],
): Promise<Parsed> {
  const { scale } = listed;
  const stated = async () => blended({ ...core.defaultGeometry(), scale, ...unread });
  const network =
    format === "ncnn" ? readNcnn(core, listed, contents) : await readOnnx(core, contents[0]!, stated);
  if (network.geometry.scale !== scale) {
    network.graph?.delete();
    throw new KakudaiError(
      "bad-model",
      `It enlarges ${network.geometry.scale} times, and not ${scale}. Fetch it again.`,
    );
  }
  return { ...network, geometry: { ...network.geometry, ...geometry }, isKnown: !unread };
}

export async function readUserNetwork(
  core: Core,
  prober: Prober,
  files: UserFiles["files"],
  context: JobContext,
): Promise<Parsed> {
  if (!("onnx" in files)) return measured(core.readNcnn(files.param, files.bin));
  const { onnx } = files;
  const description = core.describeOnnx(onnx);
  return readOnnx(core, onnx, () => prober.probe({ bytes: onnx, description }, context));
}
