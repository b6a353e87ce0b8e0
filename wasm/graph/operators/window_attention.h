#pragma once

#include <cmath>
#include <utility>

#include "graph/operators/operator.h"

namespace kakudai {

// Swin's attention within square windows. Its input's channels are [query, key, value][head][depth].
struct WindowAttention {
  static constexpr int kSide = 6;
  static constexpr int kTokens = kSide * kSide;
  static constexpr int kDepthMultiple = 8;

  int heads = 1;
  int depth = kDepthMultiple;
  // The grid is moved by half a window, which leaves partial ones at the borders.
  bool shifted = false;
  float scale = 1;          // of a query times a key
  std::vector<float> bias;  // [head][query][key], added after that

  static Signature signature() { return {}; }
  Numbers numbers() { return {&bias}; }

  void check(Shapes inputs) const {
    checkedSize(heads, 1, bounds::channels, "a layer's number of heads");
    checkedSize(depth, 1, bounds::channels, "a layer's number of channels");
    if (depth % kDepthMultiple != 0 || inputs[0].channels != 3 * heads * depth || !std::isfinite(scale) ||
        std::cmp_not_equal(bias.size(), heads * kTokens * kTokens)) {
      throw UnsupportedModel("its attention has heads of a size that the engine cannot run");
    }
  }

  [[nodiscard]] Shape shape(Shapes inputs) const {
    return {heads * depth, inputs[0].height, inputs[0].width, true};
  }

  static bool fits(Shapes inputs) { return isWholeSquares(inputs[0], kSide); }

  // The period is two windows, because Swin's own code leaves out the shift on a map of just one.
  [[nodiscard]] Window window() const {
    const int shift = shifted ? kSide / 2 : 0;
    return {kSide, kSide, shift, kSide, shift, 0, true, 2 * kSide};
  }

  static double cost() { return 2 * kTokens; }

  bool operator==(const WindowAttention&) const = default;
};

}  // namespace kakudai
