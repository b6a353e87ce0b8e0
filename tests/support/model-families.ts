// The layers of the kinds of network that users bring, in small.
import type { OnnxBuilder } from "./onnx-builder.ts";
import { PADDED } from "./user-networks.ts";

type Build = (net: OnnxBuilder, input: string) => string;

const faint = (net: OnnxBuilder, detail: string, base: string) =>
  net.op("Add", [net.op("Mul", [detail, net.reals([0.2], [])]), base]);
const shuffle = (net: OnnxBuilder, value: string) =>
  net.op("DepthToSpace", [value], { blocksize: 2, mode: "CRD" });

export const FAMILIES: Record<string, Build> = {
  ESRGAN(net, input) {
    const cut = net.op("Reshape", [
      net.op("Unsqueeze", [input, net.integers([3])]),
      net.integers([0, 0, -1, 2, 0]),
    ]);
    const blocks = net.op("Reshape", [cut, net.integers([0, 0, 0, 0, -1, 2])]);
    const turned = net.op("Transpose", [blocks], { perm: [0, 1, 3, 5, 2, 4] });
    const joined = net.op("Reshape", [turned, net.integers([0, -1, 1, 1, 0, 0])]);
    const first = net.convolve(net.op("Squeeze", [joined, net.integers([2, 3])]), 12, 8, 3, PADDED);
    const grown = net.op("LeakyRelu", [net.convolve(first, 8, 4, 3, PADDED)], { alpha: 0.2 });
    const dense = faint(
      net,
      net.convolve(net.op("Concat", [first, grown], { axis: 1 }), 12, 8, 3, PADDED),
      first,
    );
    return faint(net, net.convolve(net.enlarge(dense, 4), 8, 3, 3, PADDED), net.enlarge(input, 2));
  },
  Compact(net, input) {
    const body = net.op("PRelu", [net.convolve(input, 3, 8, 3, PADDED), net.random([8, 1, 1], 0.5)]);
    const base = net.op("Resize", [input, "", net.floats([1, 1, 2, 2])], { mode: "cubic" });
    const sum = faint(net, shuffle(net, net.convolve(body, 8, 12, 3, PADDED)), base);
    return net.op("Clip", [sum, net.reals([0.1], []), net.reals([0.9], [])]);
  },
  SPAN(net, input) {
    const first = net.convolve(
      net.op("Sub", [input, net.reals([0.4, 0.45, 0.5], [1, 3, 1, 1])]),
      3,
      8,
      3,
      PADDED,
    );
    const second = net.convolve(net.op("Mul", [first, net.op("Sigmoid", [first])]), 8, 8, 3, PADDED);
    const attention = net.op("Sub", [net.op("Sigmoid", [second]), net.reals([0.5], [])]);
    const block = net.op("Mul", [net.op("Add", [second, first]), attention]);
    const mixed = net.convolve(net.op("Concat", [first, block], { axis: 1 }), 16, 12, 1);
    return faint(
      net,
      shuffle(net, mixed),
      net.op("Resize", [input, "", net.floats([1, 1, 2, 2])], { mode: "linear" }),
    );
  },
  "padded by reflection and replication"(net, input) {
    const pad = (value: string, mode: string, side: number) =>
      net.op("Pad", [value, net.integers([0, 0, side, side, 0, 0, side, side])], { mode });
    const first = net.op("Relu", [net.convolve(pad(input, "reflect", 2), 3, 8, 5)]);
    const second = net.convolve(pad(first, "edge", 1), 8, 12, 3);
    return faint(net, shuffle(net, second), net.enlarge(input, 2));
  },
  "grouped and depthwise, with GELU"(net, input) {
    const first = net.convolve(input, 3, 12, 3, PADDED);
    const depthwise = net.convolve(first, 1, 12, 5, { pads: [2, 2, 2, 2], group: 12 });
    const bell = net.op("Erf", [net.op("Div", [depthwise, net.reals([Math.SQRT2], [])])]);
    const gated = net.op("Mul", [depthwise, net.op("Add", [bell, net.reals([1], [])])]);
    const grouped = net.convolve(net.op("Mul", [gated, net.reals([0.5], [])]), 4, 12, 3, {
      ...PADDED,
      group: 3,
    });
    return faint(net, shuffle(net, grouped), net.enlarge(input, 2));
  },
};
