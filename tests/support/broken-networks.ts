// Networks that enlarge any picture soundly, except where it is orange. No test tile has that colour, so only the
// job itself can find their faults.
import { type OnnxBuilder, onnxFile } from "./onnx-builder.ts";
import { draw } from "./pictures.ts";

/** What is added to the picture. `orange` is 1 there, and 0 at all colours that are not near it. */
type Fault = (net: OnnxBuilder, orange: string) => string;

const times = (net: OnnxBuilder, value: string, factor: number) =>
  net.op("Mul", [value, net.floats([factor])]);

const oneLess = (net: OnnxBuilder, value: string) => net.op("Sub", [net.floats([1]), value]);

const clip = (net: OnnxBuilder, value: string) =>
  net.op("Clip", [value, net.floats([0], []), net.floats([1], [])]);

/** Red less blue, times a parabola that peaks at 1 for a channel of one half. */
function orangeness(net: OnnxBuilder, input: string): string {
  const warmth = net.op("Conv", [input, net.floats([4, 0, -4, 4, 0, -4, 4, 0, -4], [3, 3, 1, 1])]);
  const nearness = net.op("Mul", [warmth, net.op("Mul", [input, oneLess(net, input)])]);
  return clip(net, net.op("Sub", [times(net, nearness, 10), net.floats([8])]));
}

const enlargingWith = (name: string, fault: Fault) => ({
  name: `${name}.onnx`,
  onnx: onnxFile((net, input) => net.enlarge(net.op("Add", [input, fault(net, orangeness(net, input))]), 2)),
});

const infinity: Fault = (net, orange) => net.op("Div", [orange, oneLess(net, orange)]);
const nan: Fault = (net, orange) => net.op("Sub", [infinity(net, orange), infinity(net, orange)]);

export const UNCLAMPED_NETWORKS = [enlargingWith("infinity", infinity), enlargingWith("nan", nan)];

export const BROKEN_NETWORKS = [
  ...UNCLAMPED_NETWORKS,
  enlargingWith("nan-relu", (net, orange) => net.op("Relu", [nan(net, orange)])),
  enlargingWith("nan-clip", (net, orange) => clip(net, nan(net, orange))),
  enlargingWith("nan-tanh", (net, orange) => net.op("Tanh", [nan(net, orange)])),
];

/** Wide enough for the engine's 16-bit products. */
export const wideAndBroken = enlargingWith("nan-convolved", (net, orange) => {
  const wide = net.op("Relu", [net.convolve(nan(net, orange), 3, 64, 1)]);
  return times(net, net.convolve(net.convolve(wide, 64, 32, 1), 32, 3, 1), 0.001);
});

/** Sound in float32. */
export const beyondFloat16 = enlargingWith("large-values", (net, orange) => {
  const large = net.op("Relu", [times(net, times(net, orange, 1000), 1000)]);
  return times(net, times(net, large, 0.0001), 0.00001);
});

/** Grey, with orange in its last corner alone. */
export const orangeCorner = draw(64, 48, (x, y) => (x >= 50 && y >= 30 ? [255, 128, 0] : [128, 128, 128]));
export const grey = draw(24, 16, () => [128, 128, 128]);
