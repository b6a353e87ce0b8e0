#pragma once

#include "graph/operators/filter.h"

namespace kakudai {

// A fully connected layer is a 1×1 convolution of a 1×1 map.
struct Convolution : Filter {
  [[nodiscard]] Signature signature() const { return {.needsMaps = kernel != 1 || stride != 1 || pad != 0}; }

  [[nodiscard]] Shape shape(Shapes shapes) const {
    requireChannels(shapes[0]);
    return resized(shapes[0], outputs,
                   [&](std::int64_t side) { return (side + 2LL * pad - kernel + stride) / stride; });
  }

  static bool fits(Shapes /*shapes*/) { return true; }
  [[nodiscard]] Window window() const { return {kernel, stride, pad, 1, 0, pad}; }
  [[nodiscard]] double cost() const { return 1.0 * inputs * kernel * kernel; }
};

}  // namespace kakudai
