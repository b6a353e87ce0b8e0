#pragma once

#include "graph/graph.h"

namespace kakudai {

// Files pad in a layer of its own. It adds no node: the convolution that reads it takes it in.
struct PendingPad {
  int pixels = 0;
  Padding padding = Padding::Zeros;

  // False for a filter that has other padding already.
  bool moveInto(Filter& filter) const {
    if (pixels == 0) return true;
    if (filter.pad != 0) return false;
    filter.pad = pixels;
    filter.padding = padding;
    return true;
  }
};

}  // namespace kakudai
