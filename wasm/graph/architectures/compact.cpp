// Real-ESRGAN's compact network (SRVGGNet): convolutions and PReLUs, whose result is added to the input.
#include "graph/architectures/architecture.h"
#include "graph/architectures/shared/assembler.h"

namespace kakudai::checkpoint {
namespace {

bool detectCompact(const Weights& weights) {
  return weights.has("body.0.weight") && weights.has("body.1.weight") && !weights.has("body.1.bias");
}

BuiltNetwork buildCompact(Weights& weights, const NodeSink& sink) {
  const int channels = weights.inputsOf("body.0");
  Assembler net(weights, sink, channels);
  ValueId x = net.convolve("body.0", net.input());
  for (int index = 1; weights.has(nth("body", index) + ".weight"); index += 2) {
    x = net.leaky(weights.values(nth("body", index) + ".weight"), x);
    x = net.convolve(nth("body", index + 1), x);
  }
  const ValueId base = net.repeatPixels(shuffleFactor(net.channelsOf(x), channels), net.input());
  x = net.sum(net.shuffleTo(channels, x), base);
  return {net.finish(x)};
}

}  // namespace

Architecture compact() { return {"Compact", detectCompact, buildCompact}; }

}  // namespace kakudai::checkpoint
