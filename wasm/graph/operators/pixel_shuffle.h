#pragma once

#include "graph/operators/operator.h"

namespace kakudai {

// PyTorch's order: input channel (c * factor + dy) * factor + dx is output channel c at (dy, dx).
struct PixelShuffle {
  int factor = 1;

  static Signature signature() { return {}; }
  static Numbers numbers() { return {}; }
  void check(Shapes /*inputs*/) const { checkFactor(factor); }

  [[nodiscard]] Shape shape(Shapes inputs) const {
    const int channels = inputs[0].channels;
    if (channels % (factor * factor) != 0) throw BadModel("a pixel shuffle does not fit its channels");
    return resized(inputs[0], channels / (factor * factor), [&](std::int64_t side) { return side * factor; });
  }

  static bool fits(Shapes /*inputs*/) { return true; }
  [[nodiscard]] Window window() const { return {.spread = factor, .grouped = true}; }
  static double cost() { return 1; }

  bool operator==(const PixelShuffle&) const = default;
};

}  // namespace kakudai
