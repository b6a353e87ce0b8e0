#pragma once

#include "graph/operators/operator.h"

namespace kakudai {

// Its second input, resized bilinearly to the size of its first, with half-pixel centres and clamped borders.
struct ResizeLike {
  static Signature signature() { return {2, 2}; }
  static Numbers numbers() { return {}; }

  static void check(Shapes inputs) {
    if (inputs[0].channels != inputs[1].channels)
      throw UnsupportedModel("a layer combines maps with different numbers of channels");
  }

  static Shape shape(Shapes inputs) { return inputs[0]; }
  static bool fits(Shapes /*inputs*/) { return true; }
  static Window window() { return wholeMap(); }
  static double cost() { return 4; }

  bool operator==(const ResizeLike&) const = default;
};

}  // namespace kakudai
