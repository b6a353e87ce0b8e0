// The blocks of RealPLKSR and MoSR, operator by operator as PyTorch's two exporters write them.
import type { Attributes, OnnxBuilder } from "./onnx-builder.ts";

export const padded = (kernel: number) => ({ pads: new Array(4).fill((kernel - 1) / 2) });

const number = (net: OnnxBuilder, value: number) => net.reals([value], []);

export const mish = (net: OnnxBuilder, x: string) =>
  net.op("Mul", [x, net.op("Tanh", [net.op("Softplus", [x])])]);

export const channels = (net: OnnxBuilder, x: string, first: number, end: number, step = 1) =>
  net.op("Slice", [x, ...[first, end, 1, step].map((value) => net.integers([value]))]);

const weighted = (net: OnnxBuilder, x: string, count: number) =>
  net.op("Add", [net.op("Mul", [net.random([count, 1, 1], 1), x]), net.random([count, 1, 1], 0.2)]);

export function layerNorm(net: OnnxBuilder, x: string, count: number, power = 2): string {
  const mean = (value: string) => net.op("ReduceMean", [value], { axes: [1] });
  const centred = net.op("Sub", [x, mean(x)]);
  const variance = mean(net.op("Pow", [centred, number(net, power)]));
  const deviation = net.op("Sqrt", [net.op("Add", [variance, number(net, 1e-3)])]);
  return weighted(net, net.op("Div", [centred, deviation]), count);
}

export function groupNorm(net: OnnxBuilder, x: string, count: number, groups: number): string {
  const grouped = net.op("Reshape", [x, net.integers([0, groups, -1])]);
  const [ones, zeros] = [1, 0].map((value) => net.reals(new Array(groups).fill(value)));
  const normed = net.op("InstanceNormalization", [grouped, ones!, zeros!], { epsilon: 1e-5 });
  return weighted(net, net.op("Reshape", [normed, net.op("Shape", [x])]), count);
}

/** `x[:, indices] = part` */
export function assign(
  net: OnnxBuilder,
  x: string,
  indices: number[],
  part: string,
  exporter: "classic" | "dynamo",
): string {
  if (exporter === "classic") {
    const pairs = net.integers(
      indices.flatMap((index) => [0, index]),
      [1, indices.length, 2],
    );
    return net.op("ScatterND", [x, pairs, net.op("Expand", [part, net.op("Shape", [part])])]);
  }
  const swap = (value: string) => net.op("Transpose", [value], { perm: [1, 0, 2, 3] });
  return swap(net.op("ScatterND", [swap(x), net.integers(indices, [indices.length, 1]), swap(part)]));
}

const sizeOf = (net: OnnxBuilder, x: string) => net.op("Shape", [x], { start: 2 });

/** A Reshape to these dimensions, and then the rows and columns of `like`. */
const reshape = (net: OnnxBuilder, x: string, leading: number[], like: string) =>
  net.op("Reshape", [x, net.op("Concat", [net.integers(leading), sizeOf(net, like)], { axis: 0 })]);

export function repeatInterleave(
  net: OnnxBuilder,
  x: string,
  repeats: number,
  type: "Tile" | "Expand",
): string {
  const repeated = net.op(type, [
    net.op("Unsqueeze", [x, net.integers([2])]),
    net.integers([1, 1, repeats, 1, 1]),
  ]);
  return reshape(net, repeated, [1, -1], x);
}

export interface Sampling {
  factor?: number;
  groups?: number;
  /** Where in a pixel its position is. */
  centre?: number;
  /** In place of the map's width and height. */
  sides?: number[];
  attributes?: Attributes;
}

export function dySample(net: OnnxBuilder, x: string, count: number, sampling: Sampling = {}): string {
  const { factor = 2, groups = 4, centre = 0.5, attributes } = sampling;
  const offsets = net.convolve(x, count, 2 * groups * factor ** 2, 1);
  const [width, height] = [1, 0].map((axis) =>
    net.op("Cast", [net.op("Gather", [sizeOf(net, x), net.integers([axis], [])])], { to: 1 }),
  );
  const positions = (length: string, dims: number[]) => {
    const line = net.op("Range", [number(net, centre), length, number(net, 1)]);
    const plane = net.op("Expand", [net.op("Reshape", [line, net.integers(dims)]), sizeOf(net, x)]);
    return net.op("Unsqueeze", [plane, net.integers([0, 1, 2])]);
  };
  const centres = net.op("Concat", [positions(width!, [1, -1]), positions(height!, [-1, 1])], { axis: 1 });
  const sides = sampling.sides
    ? net.reals(sampling.sides, [1, 2, 1, 1, 1])
    : net.op(
        "Concat",
        [width!, height!].map((side) => net.op("Reshape", [side, net.integers([1, 1, 1, 1, 1])])),
        { axis: 1 },
      );
  let grid = net.op("Mul", [net.op("Add", [centres, reshape(net, offsets, [1, 2, -1], x)]), number(net, 2)]);
  grid = net.op("Sub", [net.op("Div", [grid, sides]), number(net, 1)]);
  const large = net.op("DepthToSpace", [reshape(net, grid, [1, -1], x)], { blocksize: factor, mode: "CRD" });
  grid = net.op("Transpose", [reshape(net, large, [1, 2, -1], large)], { perm: [0, 2, 3, 4, 1] });
  grid = net.op("Squeeze", [grid, net.integers([0])]);
  const sampled = net.op("GridSample", [reshape(net, x, [groups, -1], x), grid], {
    padding_mode: "border",
    ...attributes,
  });
  return reshape(net, sampled, [1, -1], large);
}
