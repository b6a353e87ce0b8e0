#pragma once

#include "graph/operators/operator.h"

namespace kakudai {

// The largest value in each square that lies within the map; a smaller map gives one pixel. It is for a
// branch that ResizeLike ends, so its stride puts no condition on a tile's origin.
struct MaxPool {
  int kernel = 1;
  int stride = 1;

  static Signature signature() { return {}; }
  static Numbers numbers() { return {}; }

  void check(Shapes /*inputs*/) const {
    checkedSize(kernel, 1, bounds::kernel, "a layer's kernel size");
    checkFactor(stride);
  }

  [[nodiscard]] Shape shape(Shapes inputs) const {
    return resized(inputs[0], inputs[0].channels,
                   [&](int side) { return std::max(side - kernel, 0) / stride + 1; });
  }

  static bool fits(Shapes /*inputs*/) { return true; }
  static Window window() { return wholeMap(); }
  [[nodiscard]] double cost() const { return 1.0 * kernel * kernel / stride / stride; }

  bool operator==(const MaxPool&) const = default;
};

}  // namespace kakudai
