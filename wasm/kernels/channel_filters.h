#pragma once

#include "kernels/pointwise.h"

// Filters that keep channels apart. Each call makes one row of its output.
namespace kakudai {

// Each `spread` output pixels read `taps` input pixels along an axis, and the next ones read `stride` further
// on.
struct Taps {
  int taps = 1;
  int stride = 1;
  int spread = 1;
  Offset first;  // the input pixel at which the first of those start
  Offset shift;  // the first output pixel's place among its `spread`
};

// `weights` are [place among the spread][tap], for both axes. Borders are clamped.
void resampleRow(const FeatureMap& input, const Taps& taps, const float* weights, const FeatureMap& output,
                 RowIndex row);

// `numbers` are [tap][channel], and then a bias for each channel. Nothing is spread.
void depthwiseRow(const FeatureMap& input, const Taps& taps, const float* numbers, Beyond beyond,
                  const FeatureMap& output, RowIndex row);

}  // namespace kakudai
