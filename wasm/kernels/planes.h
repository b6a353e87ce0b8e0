#pragma once

#include "kernels/feature_map.h"

// Converts one row between a map, which is channels last, and planes, which are [image][channel][y][x].
namespace kakudai {

// The planes have this `size`, and the map holds their part that starts at `origin`.
void interleaveRow(const float* planes, Offset size, Offset origin, const FeatureMap& map, RowIndex row);
void deinterleaveRow(const FeatureMap& input, float* planes, RowIndex row);

}  // namespace kakudai
