// swin_unet's true graphs with made-up weights, from the test data.
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import schema from "onnx-proto";
import { testData } from "./data.ts";
import { OnnxBuilder } from "./onnx-builder.ts";

const { ModelProto } = schema.onnx;

export const standIns = testData("stand-ins");

/** Such as "art/scale2x". */
export const standIn = (name: string) =>
  new Uint8Array(gunzipSync(readFileSync(`${standIns.path}/swin_unet/${name}.onnx.gz`)));

export type Edit = (nodes: schema.onnx.INodeProto[], net: OnnxBuilder) => void;

/** The 2× network's stem and first two blocks, of which one is shifted, under a new head. */
export function firstStage(edit?: Edit): Uint8Array<ArrayBuffer> {
  const model = ModelProto.decode(standIn("art/scale2x"));
  const graph = model.graph!;
  const [, , down] = graph.node!.filter(({ opType }) => opType === "Conv");
  const nodes = graph.node!.slice(0, graph.node!.indexOf(down!));
  const net = new OnnxBuilder(false, "new-");
  const shuffled = net.op("DepthToSpace", [net.convolve(down!.input![0]!, 96, 12, 1)], {
    blocksize: 2,
    mode: "CRD",
  });
  net.op("Sigmoid", [shuffled]);
  net.graph.node.at(-1)!.output = [graph.output![0]!.name!];
  nodes.push(...net.graph.node.splice(0));
  edit?.(nodes, net);
  const used = new Set(nodes.flatMap(({ input }) => input!));
  graph.node = nodes;
  graph.initializer = [...graph.initializer!, ...net.graph.initializer].filter(({ name }) => used.has(name!));
  graph.valueInfo = [];
  return new Uint8Array(ModelProto.encode(model).finish());
}
