#pragma once

#include <vector>

#include "schedule/fusion.h"

namespace kakudai {

// Any filter as an ordinary convolution, whose outputs are the columns of a matrix product. A transposed or
// shuffled filter turns one pixel into spread² pixels, and has a group of columns for each. Its inputs and
// each group are padded with zeros to a multiple of `lanes`.
struct LoweredFilter {
  int inputs = 0;
  int columns = 0;
  int taps = 1;  // along one axis
  int stride = 1;
  int spread = 1;
  Padding padding = Padding::Zeros;
  std::vector<float> weights;  // [columns][taps][taps][inputs]
  std::vector<float> bias;     // [columns]
};

// The convolution or transposed one of a step, with its factors and its shuffle.
LoweredFilter lowerFilter(const Graph& graph, const Step& step, int lanes);
// One of a step's `linears`.
LoweredFilter lowerLinear(const Graph& graph, ValueId node, int lanes);

// A depthwise filter's weights as [tap][channel], and then its bias, with the channels padded alike.
std::vector<float> lowerDepthwise(const DepthwiseConvolution& filter, int lanes);

}  // namespace kakudai
