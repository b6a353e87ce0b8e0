#pragma once

#include "graph/operators/operator.h"

namespace kakudai {

// Each channel's mean over the whole map and the whole batch.
struct GlobalAverage {
  static Signature signature() { return {}; }
  static Numbers numbers() { return {}; }
  static void check(Shapes /*inputs*/) {}
  static Shape shape(Shapes inputs) { return {inputs[0].channels}; }
  static bool fits(Shapes /*inputs*/) { return true; }
  // It reads the whole map. But a job computes it once, as part of a gate, so tiles need no context for it.
  static Window window() { return kPointwise; }
  static double cost() { return 0; }

  bool operator==(const GlobalAverage&) const = default;
};

}  // namespace kakudai
