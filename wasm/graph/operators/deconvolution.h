#pragma once

#include "graph/operators/filter.h"
#include "rounding.h"

namespace kakudai {

// Input pixel i adds tap k to output pixel i * stride + k - pad.
struct Deconvolution : Filter {
  static Signature signature() { return {}; }

  [[nodiscard]] Shape shape(Shapes shapes) const {
    requireChannels(shapes[0]);
    return resized(shapes[0], outputs,
                   [&](std::int64_t side) { return (side - 1) * stride + kernel - 2LL * pad; });
  }

  static bool fits(Shapes /*shapes*/) { return true; }

  // Output j * stride + r, before the crop, is the sum over t of input j - t times tap r + t * stride:
  // an ordinary convolution for each r. Whole pixels of the crop come off its padding.
  [[nodiscard]] Window window() const {
    const int count = divideUp(kernel, stride);
    return {count, 1, count - 1 - pad / stride, stride, pad % stride, kernel - stride - pad};
  }

  [[nodiscard]] double cost() const { return 1.0 * inputs * kernel * kernel / stride / stride; }
};

}  // namespace kakudai
