#include "engine/layers/packed_filter.h"

#include <algorithm>

#include "kernels/gemm.h"

namespace kakudai {
namespace {

// Lays a filter out as the kernels take it. tapOf(group, tap) is the source's tap along one axis.
template <typename TapOf>
std::vector<float> arrange(const Filter& filter, const PackedFilter& packed, const TapOf& tapOf) {
  const FilterShape& shape = packed.shape;
  const int groupColumns = roundUp(filter.outputs, kLanes);
  const std::ptrdiff_t taps = filter.kernel * filter.kernel;
  std::vector<float> arranged(static_cast<std::size_t>(shape.columns) * shape.kernel * shape.kernel *
                              shape.inputs);
  float* to = arranged.data();
  for (int column = 0; column < shape.columns; ++column) {
    const int group = column / groupColumns;
    const int output = column % groupColumns;
    for (int tap = 0; tap < shape.kernel * shape.kernel; ++tap, to += shape.inputs) {
      const int y = tapOf(group / packed.spread, tap / shape.kernel);
      const int x = tapOf(group % packed.spread, tap % shape.kernel);
      if (output >= filter.outputs || y >= filter.kernel || x >= filter.kernel) continue;
      const float* const from = &filter.weights[output * taps * filter.inputs + y * filter.kernel + x];
      for (int input = 0; input < filter.inputs; ++input) to[input] = from[input * taps];
    }
  }
  return arranged;
}

std::vector<float> lower(const Convolution& filter, PackedFilter& packed) {
  packed.shape = {roundUp(filter.inputs, kLanes), roundUp(filter.outputs, kLanes), filter.kernel,
                  filter.stride};
  return arrange(filter, packed, [](int /*group*/, int tap) { return tap; });
}

// An ordinary convolution with a group of columns for each pixel that it spreads to; see its window.
std::vector<float> lower(const Deconvolution& filter, PackedFilter& packed) {
  const Window window = filter.window();
  const int spread = window.spread;
  packed.shape = {roundUp(filter.inputs, kLanes), spread * spread * roundUp(filter.outputs, kLanes),
                  window.taps, 1};
  packed.spread = spread;
  return arrange(filter, packed,
                 [&](int group, int tap) { return group + (window.taps - 1 - tap) * spread; });
}

template <typename Kind>
PackedFilter pack(const Kind& filter, bool direct, const LayerSource& source) {
  PackedFilter packed;
  const std::vector<float> arranged = lower(filter, packed);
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
    packed.kernel->pack(packed.shape, arranged.data(), block * kBlockColumns, packed.weights.data());
  });
  packed.bias = filter.bias;
  packed.bias.resize(roundUp(filter.outputs, kLanes));
  return packed;
}

}  // namespace

PackedFilter packFilter(const Convolution& filter, bool direct, const LayerSource& source) {
  return pack(filter, direct, source);
}

PackedFilter packFilter(const Deconvolution& filter, bool direct, const LayerSource& source) {
  return pack(filter, direct, source);
}

}  // namespace kakudai
