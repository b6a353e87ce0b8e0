// RCAN: groups of residual blocks, each with a gate on its channels.
#include "graph/architectures/architecture.h"
#include "graph/architectures/shared/assembler.h"

namespace kakudai::checkpoint {
namespace {

// It is in no tensor. A network that subtracts a mean is taken to work up to this, as the original does.
constexpr float kRcanRange = 255;

bool hasRcanBlock(const Weights& weights, const std::string& group, int index) {
  return weights.has(nth(group + ".body", index) + ".body.3.conv_du.0.weight");
}

ValueId rcanBlock(Assembler& net, const std::string& name, ValueId x) {
  const ValueId map = net.convolve(name + ".body.2", net.leaky({0}, net.convolve(name + ".body.0", x)));
  ValueId gate = net.add(GlobalAverage{}, {map});
  gate = net.leaky({0}, net.convolve(name + ".body.3.conv_du.0", gate));
  gate = net.activate(Activation::Kind::Sigmoid, net.convolve(name + ".body.3.conv_du.2", gate));
  return net.sum(net.product(map, gate), x);
}

ValueId rcanGroup(Assembler& net, const std::string& name, ValueId input) {
  ValueId x = input;
  int index = 0;
  for (; hasRcanBlock(net.weights(), name, index); ++index) x = rcanBlock(net, nth(name + ".body", index), x);
  return net.sum(net.convolve(nth(name + ".body", index), x), input);
}

bool detectRcan(const Weights& weights) {
  return hasRcanBlock(weights, "body.0", 0) && weights.has("tail.1.weight");
}

BuiltNetwork buildRcan(Weights& weights, const NodeSink& sink) {
  const int channels = weights.outputsOf("tail.1");
  Assembler net(weights, sink, channels);
  const bool shiftsMean = weights.has("sub_mean.weight");
  ValueId x = shiftsMean ? net.convolve("sub_mean", net.times(kRcanRange, net.input())) : net.input();
  const bool unshuffles = weights.has("head.1.weight");
  const int folding = unshuffles ? shuffleFactor(weights.inputsOf("head.1"), channels) : 1;
  if (unshuffles) x = net.add(PixelUnshuffle{folding}, {x});

  const ValueId features = x = net.convolve(unshuffles ? "head.1" : "head.0", x);
  int group = 0;
  for (; hasRcanBlock(weights, nth("body", group), 0); ++group) x = rcanGroup(net, nth("body", group), x);
  x = net.sum(net.convolve(nth("body", group), x), features);

  for (int index = 0; weights.has(nth("tail.0", index) + ".weight"); index += 2)
    x = net.shuffleTo(net.channelsOf(features), net.convolve(nth("tail.0", index), x));
  x = net.convolve("tail.1", x);
  if (shiftsMean) x = net.times(1 / kRcanRange, net.convolve("add_mean", x));
  return {net.finish(x), folding};
}

}  // namespace

Architecture rcan() { return {"RCAN", detectRcan, buildRcan}; }

}  // namespace kakudai::checkpoint
