#pragma once

#include "graph/operators/operator.h"

namespace kakudai {

// The picture. It is node 0 and the only one of its kind.
struct Input {
  int channels = 3;

  static Signature signature() { return {0, 0}; }
  static Numbers numbers() { return {}; }
  static void check(Shapes /*inputs*/) {}
  static Shape shape(Shapes /*inputs*/) { throw UnsupportedModel("it has more than one input"); }
  static bool fits(Shapes /*inputs*/) { return true; }
  static Window window() { return kPointwise; }
  static double cost() { return 1; }

  bool operator==(const Input&) const = default;
};

}  // namespace kakudai
