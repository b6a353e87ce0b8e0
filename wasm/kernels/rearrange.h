#pragma once

#include <cstdint>

#include "kernels/feature_map.h"
#include "kernels/pointwise.h"

// Moving values about. Each call makes one row of its output.
namespace kakudai {

// From and to [image][channel][y][x], the layout of the engine's callers.
// The output is the part from `origin` on of planes of this size.
void interleaveRow(const float* planes, Offset size, Offset origin, const FeatureMap& output, RowIndex row);
void deinterleaveRow(const FeatureMap& input, float* planes, RowIndex row);

// Copies the input to the output's channels from `firstChannel` on, and clears the padding after the last.
void copyChannelsRow(const FeatureMap& input, int firstChannel, const FeatureMap& output, RowIndex row);

void shuffleRow(const FeatureMap& input, int factor, const FeatureMap& output, RowIndex row);
void unshuffleRow(const FeatureMap& input, int factor, const FeatureMap& output, RowIndex row);
void poolRow(const FeatureMap& input, int factor, const FeatureMap& output, RowIndex row);

// By nearest neighbour. The output is the part from `origin` on of the enlarged input.
void repeatRow(const FeatureMap& input, int factor, Offset origin, const FeatureMap& output, RowIndex row);

}  // namespace kakudai
