#pragma once

#include "graph/operators/operator.h"

namespace kakudai {

// The inverse of PixelShuffle.
struct PixelUnshuffle {
  int factor = 1;

  static Signature signature() { return {}; }
  static Numbers numbers() { return {}; }
  void check(Shapes /*inputs*/) const { checkFactor(factor); }

  [[nodiscard]] Shape shape(Shapes inputs) const {
    return resized(inputs[0], inputs[0].channels * factor * factor, [&](int side) { return side / factor; });
  }

  [[nodiscard]] bool fits(Shapes inputs) const { return isWholeSquares(inputs[0], factor); }

  [[nodiscard]] Window window() const { return {factor, factor}; }
  static double cost() { return 1; }

  bool operator==(const PixelUnshuffle&) const = default;
};

}  // namespace kakudai
