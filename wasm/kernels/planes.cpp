#include "kernels/planes.h"

namespace kakudai {
namespace {

std::ptrdiff_t planeOffset(const FeatureMap& map, RowIndex row, int channel) {
  return ((static_cast<std::ptrdiff_t>(row.image) * map.channels + channel) * map.height + row.y) * map.width;
}

}  // namespace

void interleaveRow(const float* planes, Offset size, Offset origin, const FeatureMap& map, RowIndex row) {
  const FeatureMap output = map;  // the compiler knows that stores cannot change a local copy
  const std::ptrdiff_t plane = static_cast<std::ptrdiff_t>(size.y) * size.x;
  const float* const from =
      planes + row.image * output.channels * plane + (origin.y + row.y) * size.x + origin.x;
  float* to = output.at(row.image, row.y, 0);
  for (int x = 0; x < output.width; ++x, to += output.pixelStride()) {
    store(to + output.pixelStride() - kLanes, Float4{});
    for (int channel = 0; channel < output.channels; ++channel) to[channel] = from[channel * plane + x];
  }
}

void deinterleaveRow(const FeatureMap& input, float* planes, RowIndex row) {
  const int width = input.width;
  const std::ptrdiff_t step = input.pixelStride();
  for (int channel = 0; channel < input.channels; ++channel) {
    const float* const from = input.at(row.image, row.y, 0) + channel;
    float* const to = planes + planeOffset(input, row, channel);
    for (int x = 0; x < width; ++x) to[x] = from[x * step];
  }
}

}  // namespace kakudai
