#pragma once

#include "graph/operators/filter.h"

namespace kakudai {

// Filters each channel by itself: `inputs` is 1, and `outputs` the number of channels.
struct DepthwiseConvolution : Filter {
  static Signature signature() { return {}; }

  [[nodiscard]] Shape shape(Shapes shapes) const {
    if (inputs != 1 || outputs != shapes[0].channels)
      throw BadModel("a layer's groups do not match its channels");
    return resized(shapes[0], outputs,
                   [&](std::int64_t side) { return (side + 2LL * pad - kernel + stride) / stride; });
  }

  static bool fits(Shapes /*shapes*/) { return true; }
  [[nodiscard]] Window window() const { return {kernel, stride, pad, 1, 0, pad}; }
  [[nodiscard]] double cost() const { return kernel * kernel; }
};

}  // namespace kakudai
