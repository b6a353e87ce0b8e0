// HAT: Swin's blocks with a gated convolution beside each attention, and in each group one block whose keys
// reach beyond the window.
#include "graph/architectures/architecture.h"
#include "graph/architectures/shared/swin_parts.h"

namespace kakudai::checkpoint {
namespace {

// It is in no tensor, and every published network uses this.
constexpr float kHatConvolutionScale = 0.01F;

ValueId hatConvolutions(Assembler& net, const std::string& name, ValueId x) {
  x = net.convolve(name + ".2", net.activate(Activation::Kind::Gelu, net.convolve(name + ".0", x)));
  ValueId gate = net.leaky({0}, net.convolve(name + ".3.attention.1", net.add(GlobalAverage{}, {x})));
  gate = net.activate(Activation::Kind::Sigmoid, net.convolve(name + ".3.attention.3", gate));
  return net.product(x, net.times(kHatConvolutionScale, gate));
}

// HAT indexes this table by key minus query, from a corner that makes many indices negative. Python counts
// those from the end, and the weights were trained so.
SpatialAttention overlappingAttention(Weights& weights, const std::string& layer) {
  SpatialAttention attention = withBiasTable(weights, layer, swinWindowSide(weights));
  const std::vector<float> table = attention.bias;
  const int side = attention.biasSide(attention.down);
  const int area = side * side;
  if (std::cmp_not_equal(table.size(), attention.heads * area))
    throw unknownVariant("its windows overlap unevenly");
  for (int index = 0; index < std::ssize(table); ++index) {
    const int row = attention.down.side - index % area / side;
    const int column = attention.across.side - index % side;
    attention.bias[index] = table[index / area * area + modulo(row * side + column, area)];
  }
  return attention;
}

ValueId hatBlocks(Assembler& net, int group, ValueId x) {
  for (int block = 0; net.weights().has(swinBlock(group, block) + ".norm1.weight"); ++block) {
    const std::string name = swinBlock(group, block);
    const ValueId normal = swinNorm(net, name + ".norm1", x);
    x = net.sum(swinAttention(net, group, block, normal), x);
    x = swinPerceptron(net, name, net.sum(hatConvolutions(net, name + ".conv_block.cab", normal), x));
  }
  const std::string name = swinGroup(group) + ".overlap_attn";
  const ValueId normal = swinNorm(net, name + ".norm1", x);
  x = net.sum(attendBetweenLinears(net, name, overlappingAttention(net.weights(), name), normal), x);
  return swinPerceptron(net, name, x);
}

bool detectHat(const Weights& weights) {
  return weights.has(swinBlock(0, 0) + ".conv_block.cab.0.weight") &&
         weights.has(swinGroup(0) + ".overlap_attn.qkv.weight");
}

BuiltNetwork buildHat(Weights& weights, const NodeSink& sink) {
  weights.ignore("relative_position_index_SA");
  weights.ignore("relative_position_index_OCA");
  Assembler net(weights, sink, weights.inputsOf("conv_first"));
  ValueId x = swinBody(net, "conv_first", hatBlocks, shiftByMean(net, -1, net.input()));
  x = shiftByMean(net, 1, net.convolve("conv_last", shuffleFeatures(net, x)));
  return {net.finish(x)};
}

}  // namespace

Architecture hat() { return {"HAT", detectHat, buildHat}; }

}  // namespace kakudai::checkpoint
