#include "graph/architectures/shared/swin_parts.h"

#include <cmath>

#include "graph/architectures/shared/attention_heads.h"

namespace kakudai::checkpoint {
namespace {

constexpr const char* kBiasTable = ".relative_position_bias_table";

int sideOfBiasTable(const Weights& weights, const std::string& layer) {
  const int entries = weights.matrixSize(layer + kBiasTable, 0);
  const auto side = static_cast<int>(std::lround(std::sqrt(entries)));
  if (side * side != entries) throw unknownVariant("its windows are not square");
  return side;
}

}  // namespace

ValueId closeGroup(Assembler& net, const std::string& layer, ValueId x) {
  if (net.weights().has(layer + ".weight")) return net.convolve(layer, x);
  if (!net.weights().has(layer + ".0.weight")) return x;
  for (const int index : {0, 2}) x = net.leaky({0.2F}, net.convolve(nth(layer, index), x));
  return net.convolve(nth(layer, 4), x);
}

int swinWindowSide(const Weights& weights) {
  return (sideOfBiasTable(weights, swinBlock(0, 0) + ".attn") + 1) / 2;
}

SpatialAttention withBiasTable(Weights& weights, const std::string& layer, int side) {
  const int tableSide = sideOfBiasTable(weights, layer);
  const int heads = weights.matrixSize(layer + kBiasTable, 1);
  return {.heads = heads,
          .down = {side},
          .across = {side},
          .overlap = (tableSide + 1) / 2 - side,
          .bias = swapChannels(weights.values(layer + kBiasTable), tableSide * tableSide, heads)};
}

ValueId attendBetweenLinears(Assembler& net, const std::string& layer, SpatialAttention attention,
                             ValueId x) {
  const HeadLayout layout(net.channelsOf(x), attention.heads);
  attention.depth = layout.paddedDepth();
  x = net.convolve(layout.forAttention(net.weights().linear(layer + ".qkv")), x);
  x = net.add(std::move(attention), {x});
  return net.convolve(layout.padInputs(net.weights().linear(layer + ".proj")), x);
}

ValueId swinAttention(Assembler& net, int group, int block, ValueId x) {
  Weights& weights = net.weights();
  const std::string name = swinBlock(group, block);
  // Both follow from the side of the windows.
  weights.ignore(name + ".attn_mask");
  weights.ignore(name + ".attn.relative_position_index");
  const int side = swinWindowSide(weights);
  SpatialAttention attention = withBiasTable(weights, name + ".attn", side);
  if (block % 2 == 1) attention.down.shift = attention.across.shift = (side - side / 2) % side;
  return attendBetweenLinears(net, name + ".attn", std::move(attention), x);
}

ValueId swinPerceptron(Assembler& net, const std::string& block, ValueId x) {
  ValueId wide = swinNorm(net, block + ".norm2", x);
  wide = net.activate(Activation::Kind::Gelu, net.convolve(net.weights().linear(block + ".mlp.fc1"), wide));
  return net.sum(net.convolve(net.weights().linear(block + ".mlp.fc2"), wide), x);
}

ValueId shiftByMean(Assembler& net, float sign, ValueId x) {
  if (net.channelsOf(x) != 3) return x;
  std::vector<float> mean(kUsualMean.begin(), kUsualMean.end());
  for (float& value : mean) value *= sign;
  return net.combine(Binary::Kind::Add, x, mean);
}

ValueId swinBody(Assembler& net, const std::string& first, ValueId (*blocks)(Assembler&, int group, ValueId),
                 ValueId x) {
  const ValueId features = x = net.convolve(first, x);
  if (net.weights().has("patch_embed.norm.weight")) x = swinNorm(net, "patch_embed.norm", x);
  for (int group = 0; net.weights().has(swinBlock(group, 0) + ".norm1.weight"); ++group)
    x = net.sum(closeGroup(net, nth("layers", group) + ".conv", blocks(net, group, x)), x);
  return net.sum(closeGroup(net, "conv_after_body", swinNorm(net, "norm", x)), features);
}

ValueId shuffleFeatures(Assembler& net, ValueId x) {
  x = net.leaky({0.01F}, net.convolve("conv_before_upsample.0", x));
  const int features = net.channelsOf(x);
  for (int index = 0; net.weights().has(nth("upsample", index) + ".weight"); index += 2)
    x = net.shuffleTo(features, net.convolve(nth("upsample", index), x));
  return x;
}

}  // namespace kakudai::checkpoint
