#pragma once

#include <cstdint>

#include "kernels/feature_map.h"

// Arithmetic that was not fused into a convolution. Each call makes one row of its output.
namespace kakudai {

struct RowIndex {
  int image = 0;
  int y = 0;
};

enum class Arithmetic : std::uint8_t { Add, Subtract, Multiply, Divide };

// An operand of 1×1 pixels is broadcast over the row, and one of a single channel over the channels.
void combineRow(Arithmetic arithmetic, const FeatureMap& a, const FeatureMap& b, const FeatureMap& output,
                RowIndex row);

// Takes each channel's leaky slope, less one.
void leakyRow(const FeatureMap& input, const float* slopesLessOne, const FeatureMap& output, RowIndex row);
void sigmoidRow(const FeatureMap& input, const FeatureMap& output, RowIndex row);
void swishRow(const FeatureMap& input, const FeatureMap& output, RowIndex row);
void tanhRow(const FeatureMap& input, const FeatureMap& output, RowIndex row);
void clipRow(const FeatureMap& input, float low, float high, const FeatureMap& output, RowIndex row);
void erfRow(const FeatureMap& input, const FeatureMap& output, RowIndex row);
void geluRow(const FeatureMap& input, const FeatureMap& output, RowIndex row);

// Gains and biases are padded to whole vectors with zeros.
struct Normalisation {
  const float* gain = nullptr;
  const float* bias = nullptr;
  float epsilon = 0;
};
void normaliseRow(const FeatureMap& input, const Normalisation& how, const FeatureMap& output, RowIndex row);

// Writes the sum of each channel over one row of the input.
void sumRow(const FeatureMap& input, RowIndex row, float* sums);

}  // namespace kakudai
