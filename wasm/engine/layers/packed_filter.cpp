#include "engine/layers/packed_filter.h"

#include <algorithm>

#include "kernels/gemm.h"
#include "schedule/lowered_filter.h"

namespace kakudai {
namespace {

PackedFilter pack(const LoweredFilter& filter, bool direct, const LayerSource& source) {
  PackedFilter packed{.shape = {filter.inputs, filter.columns, filter.taps, filter.stride},
                      .spread = filter.spread,
                      .bias = filter.bias};
  const bool large =
      packed.shape.kernel > 3 || std::max(packed.shape.inputs, packed.shape.columns) > kMostWinogradChannels;
  packed.kernel = direct || large ? &kDirect : &kWinograd;
  const int depth = packed.shape.inputs * packed.shape.kernel * packed.shape.kernel;
  if (packed.kernel == &kDirect && source.products == Products::Integer &&
      suitsIntegers(depth, packed.shape.columns)) {
    packed.shape.multiplier = &kIntegerMultiplier;
  }
  packed.weights.reserve(packed.kernel->packedSize(packed.shape));
  source.workers.forEach(divideUp(packed.shape.columns, kBlockColumns), [&](int block) {
    packed.kernel->pack(packed.shape, filter.weights.data(), block * kBlockColumns, packed.weights.data());
  });
  return packed;
}

}  // namespace

PackedFilter packFilter(const Convolution& filter, bool direct, const LayerSource& source) {
  return pack(lowerFilter(filter, source.step.shuffle, kLanes), direct, source);
}

PackedFilter packFilter(const Deconvolution& filter, bool direct, const LayerSource& source) {
  return pack(lowerFilter(filter, kLanes), direct, source);
}

}  // namespace kakudai
