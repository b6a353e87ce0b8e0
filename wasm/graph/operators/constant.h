#pragma once

#include "graph/operators/operator.h"

namespace kakudai {

// One value for each channel, or one for all: shaped [1, values.size(), 1, 1].
struct Constant {
  std::vector<float> values;

  static Signature signature() { return {0, 0}; }
  Numbers numbers() { return {&values}; }
  static void check(Shapes /*inputs*/) {}
  [[nodiscard]] Shape shape(Shapes /*inputs*/) const { return {static_cast<int>(values.size())}; }
  static bool fits(Shapes /*inputs*/) { return true; }
  static Window window() { return kPointwise; }
  static double cost() { return 0; }

  bool operator==(const Constant&) const = default;
};

}  // namespace kakudai
