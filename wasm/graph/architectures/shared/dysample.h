#pragma once

#include "graph/architectures/shared/assembler.h"

namespace kakudai::checkpoint {

inline bool isDySample(const Weights& weights, const std::string& layer) {
  return weights.has(layer + ".init_pos");
}

// Enlarges by sampling each group of channels at places that the network chooses.
inline ValueId dySample(Assembler& net, const std::string& layer, int groups, ValueId x) {
  const ValueId scope = net.activate(Activation::Kind::Sigmoid, net.convolve(layer + ".scope", x));
  const ValueId learned = net.times(0.5F, net.product(net.convolve(layer + ".offset", x), scope));
  const ValueId offsets = net.combine(Binary::Kind::Add, learned, net.weights().values(layer + ".init_pos"));
  x = net.add(OffsetSample{shuffleFactor(net.channelsOf(offsets), 2 * groups), groups}, {x, offsets});
  return net.weights().has(layer + ".end_conv.weight") ? net.convolve(layer + ".end_conv", x) : x;
}

}  // namespace kakudai::checkpoint
