#include "kernels/rearrange.h"

#include <algorithm>

namespace kakudai {
namespace {

// Fills a row from value(x, channel).
template <typename Function>
void fillRow(const FeatureMap& map, RowIndex row, const Function& value) {
  const FeatureMap output = map;  // a local copy is known not to change under the stores
  float* to = output.at(row.image, row.y, 0);
  for (int x = 0; x < output.width; ++x, to += output.pixelStride()) {
    store(to + output.pixelStride() - kLanes, Float4{});
    for (int channel = 0; channel < output.channels; ++channel) to[channel] = value(x, channel);
  }
}

std::ptrdiff_t planeOffset(const FeatureMap& map, RowIndex row, int channel) {
  return ((static_cast<std::ptrdiff_t>(row.image) * map.channels + channel) * map.height + row.y) * map.width;
}

}  // namespace

void interleaveRow(const float* planes, Offset size, Offset origin, const FeatureMap& output, RowIndex row) {
  const std::ptrdiff_t plane = static_cast<std::ptrdiff_t>(size.y) * size.x;
  const float* const from =
      planes + row.image * output.channels * plane + (origin.y + row.y) * size.x + origin.x;
  fillRow(output, row, [=](int x, int channel) { return from[channel * plane + x]; });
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

void copyChannelsRow(const FeatureMap& input, int firstChannel, const FeatureMap& output, RowIndex row) {
  const bool last = firstChannel + input.channels == output.channels;
  for (int x = 0; x < output.width; ++x) {
    float* const to = output.at(row.image, row.y, x);
    std::copy_n(input.at(row.image, row.y, x), input.channels, to + firstChannel);
    if (last) std::fill(to + output.channels, to + output.pixelStride(), 0.0F);
  }
}

void shuffleRow(const FeatureMap& input, int factor, const FeatureMap& output, RowIndex row) {
  const float* const from = input.at(row.image, row.y / factor, 0) + row.y % factor * factor;
  const int step = input.pixelStride();
  const int area = factor * factor;
  const int channels = output.channels;
  const int padded = output.pixelStride();
  float* to = output.at(row.image, row.y, 0);
  for (int x = 0; x < output.width / factor; ++x) {
    for (int dx = 0; dx < factor; ++dx, to += padded) {
      store(to + padded - kLanes, Float4{});
      for (int channel = 0; channel < channels; ++channel) to[channel] = from[x * step + dx + channel * area];
    }
  }
}

void unshuffleRow(const FeatureMap& input, int factor, const FeatureMap& output, RowIndex row) {
  fillRow(output, row, [&](int x, int channel) {
    const int y = row.y * factor + channel / factor % factor;
    return input.at(row.image, y, x * factor + channel % factor)[channel / (factor * factor)];
  });
}

void poolRow(const FeatureMap& input, int factor, const FeatureMap& output, RowIndex row) {
  const int channels = output.pixelStride();
  const float share = 1 / static_cast<float>(factor * factor);
  for (int x = 0; x < output.width; ++x) {
    const float* const corner = input.at(row.image, row.y * factor, x * factor);
    for (int channel = 0; channel < channels; channel += kLanes) {
      Float4 total{};
      for (int dy = 0; dy < factor; ++dy) {
        for (int dx = 0; dx < factor; ++dx)
          total += load(corner + dy * input.rowStride + dx * channels + channel);
      }
      store(output.at(row.image, row.y, x) + channel, total * share);
    }
  }
}

void repeatRow(const FeatureMap& input, int factor, Offset origin, const FeatureMap& output, RowIndex row) {
  const int channels = output.pixelStride();
  const float* from = input.at(row.image, (origin.y + row.y) / factor, origin.x / factor);
  float* to = output.at(row.image, row.y, 0);
  for (int x = output.width, copies = origin.x % factor; x > 0; --x, to += channels) {
    copyVectors(from, channels, to);
    if (++copies < factor) continue;
    copies = 0;
    from += channels;
  }
}

}  // namespace kakudai
