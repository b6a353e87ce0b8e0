#pragma once

#include <limits>

#include "graph/operators/operator.h"

namespace kakudai {

// Joins its inputs along the channels.
struct Concat {
  static Signature signature() { return {1, std::numeric_limits<int>::max()}; }
  static Numbers numbers() { return {}; }

  static void check(Shapes inputs) {
    if (inputs.size() > bounds::nodeInputs) throw UnsupportedModel("a layer has too many inputs");
  }

  static Shape shape(Shapes inputs) {
    Shape joined = inputs[0];
    for (const Shape& input : inputs.subspan(1)) joined.channels += input.channels;
    return joined;
  }

  static bool fits(Shapes inputs) { return haveOneSize(inputs); }
  static Window window() { return kPointwise; }
  static double cost() { return 1; }

  bool operator==(const Concat&) const = default;
};

}  // namespace kakudai
