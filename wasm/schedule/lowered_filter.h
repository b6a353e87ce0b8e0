#pragma once

#include <vector>

#include "graph/graph.h"

namespace kakudai {

// Any filter as an ordinary convolution, with a group of columns for each of the spread² pixels that it makes
// of one. Its inputs and each group are padded with zeros to a multiple of `lanes`.
struct LoweredFilter {
  int inputs = 0;
  int columns = 0;
  int taps = 1;  // along one axis
  int stride = 1;
  int spread = 1;
  std::vector<float> weights;  // [columns][taps][taps][inputs]
  std::vector<float> bias;     // [columns]
};

// `shuffle` is the factor of a pixel shuffle that follows, or 1.
LoweredFilter lowerFilter(const Convolution& filter, int shuffle, int lanes);
LoweredFilter lowerFilter(const Deconvolution& filter, int lanes);

}  // namespace kakudai
