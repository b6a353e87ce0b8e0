#pragma once

#include "graph/operators/operator.h"

namespace kakudai {

// The mean of each square of `factor` pixels a side.
struct AveragePool {
  int factor = 1;

  static Signature signature() { return {}; }
  static Numbers numbers() { return {}; }
  void check(Shapes /*inputs*/) const { checkFactor(factor); }

  [[nodiscard]] Shape shape(Shapes inputs) const {
    return resized(inputs[0], inputs[0].channels, [&](int side) { return side / factor; });
  }

  static bool fits(Shapes /*inputs*/) { return true; }
  [[nodiscard]] Window window() const { return {factor, factor}; }
  [[nodiscard]] double cost() const { return factor * factor; }

  bool operator==(const AveragePool&) const = default;
};

}  // namespace kakudai
