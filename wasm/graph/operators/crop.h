#pragma once

#include "graph/operators/operator.h"

namespace kakudai {

// Pixels taken off each side. It is never computed: whatever reads it looks through it.
struct Crop {
  int top = 0;
  int left = 0;
  int bottom = 0;
  int right = 0;

  static Signature signature() { return {}; }
  static Numbers numbers() { return {}; }

  void check(Shapes /*inputs*/) const {
    for (const int side : {top, left, bottom, right}) checkedSize(side, 0, bounds::side, "a layer's crop");
  }

  [[nodiscard]] Shape shape(Shapes inputs) const {
    const Shape& input = inputs[0];
    return {input.channels, checkedSide(std::int64_t{input.height} - top - bottom),
            checkedSide(std::int64_t{input.width} - left - right), input.spatial};
  }

  static bool fits(Shapes /*inputs*/) { return true; }
  [[nodiscard]] Window window() const { return {.paddedBorder = -std::min({top, left, bottom, right})}; }
  static double cost() { return 1; }

  bool operator==(const Crop&) const = default;
};

}  // namespace kakudai
