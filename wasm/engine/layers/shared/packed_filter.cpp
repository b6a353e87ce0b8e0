#include "engine/layers/shared/packed_filter.h"

#include <algorithm>
#include <utility>

namespace kakudai {

PackedFilter packFilter(LoweredFilter filter, bool direct, const LayerSource& source) {
  PackedFilter packed{.shape = {filter.inputs, filter.columns, filter.taps, filter.stride},
                      .spread = filter.spread,
                      .beyond = beyondOf(filter.padding),
                      .bias = std::move(filter.bias),
                      .unpacked = std::move(filter.weights)};
  const bool large = std::max(winogradDepth(packed.shape), filter.columns) > kMostWinogradChannels;
  // Each piece of a larger filter transforms the input anew, which few columns do not repay.
  const bool narrow = filter.taps > 3 && (filter.taps < 5 || filter.columns < 16);
  packed.kernel = direct || large || narrow ? &kDirect : &kWinograd;
  if (packed.kernel == &kWinograd && source.sparesMemory) return packed;
  if (packed.kernel == &kDirect && source.products == Products::Integer &&
      suitsIntegers(filter.inputs * filter.taps * filter.taps, filter.columns)) {
    packed.shape.multiplier = &kIntegerMultiplier;
  }
  packed.weights.reserve(packed.kernel->packedSize(packed.shape));
  source.workers.forEach(packed.blocks(), [&](int block) { packed.packBlock(block, packed.weights.data()); });
  packed.unpacked = std::vector<float>();
  return packed;
}

}  // namespace kakudai
