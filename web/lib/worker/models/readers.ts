/** From a network's files to its graph and its geometry. */

import type { CatalogueModel, CatalogueNetwork } from "../../api/catalogue.ts";
import { hasCode, KakudaiError } from "../../api/errors.ts";
import type { ModelFiles } from "../../api/protocol.ts";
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

/** A catalogue network has one pair of files, or two whose weights are mixed. */
function readMixedNcnn(core: Core, share: number | undefined, [param, bin, ...second]: Content[]): Network {
  if (!share) return core.readNcnn(param!, bin!);
  using one = core.readNcnn(param!, bin!);
  using other = core.readNcnn(second[0]!, second[1]!);
  return one.mixedWith(other, share);
}

function readNcnn(core: Core, { addsInput, mixedShare }: CatalogueNetwork, contents: Content[]): Parsed {
  if (!addsInput) return measured(readMixedNcnn(core, mixedShare, contents));
  using residual = readMixedNcnn(core, mixedShare, contents);
  return measured(residual.adapted({ ...PLAIN_FORM, addsInput }));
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
    network.graph?.[Symbol.dispose]();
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
  files: Exclude<ModelFiles, { checkpoint: Content }>,
  context: JobContext,
): Promise<Parsed> {
  if (!("onnx" in files)) return measured(core.readNcnn(files.param, files.bin));
  const { onnx } = files;
  const description = core.describeOnnx(onnx);
  return readOnnx(core, onnx, () => prober.probe({ bytes: onnx, description }, context));
}
