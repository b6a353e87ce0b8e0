#pragma once

#include "kernels/convolution.h"

// Between a cell's pixels and the rows of a matrix. Two rows of a cell, from `row` on, make one group.
namespace kakudai {

constexpr int kRowsPerGroup = kGroupRows / kCell;

// Each pixel's taps, times the input's channel scale.
void gatherGroup(const ConvolutionCall& call, const Cell& cell, int row, float* group);
// Applies the epilogue to the sums and stores them.
void scatterGroup(const Epilogue& epilogue, const Cell& cell, int row, const float* group);

}  // namespace kakudai
