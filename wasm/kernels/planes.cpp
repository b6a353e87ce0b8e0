#include "kernels/planes.h"

namespace kakudai {

void interleaveRow(const float* planes, Offset size, Offset origin, const FeatureMap& map, RowIndex row) {
  const FeatureMap output = map;  // the compiler knows that stores cannot change a local copy
  const std::ptrdiff_t plane = static_cast<std::ptrdiff_t>(size.y) * size.x;
  const float* const from =
      planes + row.image * output.channels * plane + (origin.y + row.y) * size.x + origin.x;
  float* to = output.at(row.image, row.y, 0);
  int x = 0;
  for (; output.channels <= kLanes && x + kLanes <= output.width; x += kLanes) {
    const auto read = [&](int channel) {
      return channel < output.channels ? load(from + channel * plane + x) : Float4{};
    };
    for (const Float4 pixel : transposed(read(0), read(1), read(2), read(3))) {
      store(to, pixel);
      to += kLanes;
    }
  }
  for (; x < output.width; ++x, to += output.pixelStride()) {
    store(to + output.pixelStride() - kLanes, Float4{});
    for (int channel = 0; channel < output.channels; ++channel) to[channel] = from[channel * plane + x];
  }
}

void deinterleaveRow(const FeatureMap& input, float* planes, RowIndex row) {
  const int width = input.width;
  const int channels = input.channels;
  const std::ptrdiff_t plane = static_cast<std::ptrdiff_t>(input.height) * width;
  const float* from = input.at(row.image, row.y, 0);
  float* const to = planes + row.image * channels * plane + row.y * width;
  int x = 0;
  for (; channels < kLanes && x + kLanes <= width; x += kLanes, from += kLanes * kLanes) {
    const auto four =
        transposed(load(from), load(from + kLanes), load(from + 2 * kLanes), load(from + 3 * kLanes));
    store(to + x, four[0]);
    if (channels > 1) store(to + plane + x, four[1]);
    if (channels > 2) store(to + 2 * plane + x, four[2]);
  }
  for (; x < width; ++x, from += input.pixelStride()) {
    for (int channel = 0; channel < channels; ++channel) to[channel * plane + x] = from[channel];
  }
}

}  // namespace kakudai
