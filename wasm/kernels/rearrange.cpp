#include "kernels/rearrange.h"

#include <algorithm>
#include <array>
#include <cmath>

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

float centreOf(int factor, int position) {
  return (static_cast<float>(position) + 0.5F) / static_cast<float>(factor) - 0.5F;
}

std::array<float, 4> tapWeights(Interpolation interpolation, int factor, int position) {
  const float centre = centreOf(factor, position);
  const float t = centre - std::floor(centre);
  if (interpolation == Interpolation::Bilinear) return {1 - t, t};
  constexpr float kSharpness = -0.75F;
  const auto inner = [](float d) { return ((kSharpness + 2) * d - (kSharpness + 3)) * d * d + 1; };
  const auto outer = [](float d) { return kSharpness * (((d - 5) * d + 8) * d - 4); };
  return {outer(1 + t), inner(t), inner(1 - t), outer(2 - t)};
}

void repeatRow(const FeatureMap& input, int factor, const FeatureMap& output, RowIndex row) {
  const int channels = output.pixelStride();
  const float* from = input.at(row.image, row.y / factor, 0);
  float* to = output.at(row.image, row.y, 0);
  for (int x = input.width; x > 0; --x, from += channels) {
    for (int copy = 0; copy < factor; ++copy, to += channels) {
      copyVectors(from, channels, to);
    }
  }
}

}  // namespace

void interleaveRow(const float* planes, const FeatureMap& output, RowIndex row) {
  const float* const from = planes + planeOffset(output, row, 0);
  const std::ptrdiff_t plane = static_cast<std::ptrdiff_t>(output.height) * output.width;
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
  const std::ptrdiff_t step = input.pixelStride();
  fillRow(output, row, [=](int x, int channel) {
    return from[x / factor * step + channel * factor * factor + x % factor];
  });
}

void unshuffleRow(const FeatureMap& input, int factor, const FeatureMap& output, RowIndex row) {
  fillRow(output, row, [&](int x, int channel) {
    const int y = row.y * factor + channel / factor % factor;
    return input.at(row.image, y, x * factor + channel % factor)[channel / (factor * factor)];
  });
}

int firstTap(Interpolation interpolation, int factor, int position) {
  if (interpolation == Interpolation::Nearest) return position / factor;
  return static_cast<int>(std::floor(centreOf(factor, position))) + 1 - static_cast<int>(interpolation) / 2;
}

void enlargeRow(const FeatureMap& input, Interpolation interpolation, int factor, const FeatureMap& output,
                RowIndex row) {
  if (interpolation == Interpolation::Nearest) return repeatRow(input, factor, output, row);
  const int taps = static_cast<int>(interpolation);
  const int top = firstTap(interpolation, factor, row.y);
  const auto down = tapWeights(interpolation, factor, row.y);
  for (int x = 0; x < output.width; ++x) {
    const int left = firstTap(interpolation, factor, x);
    const auto across = tapWeights(interpolation, factor, x);
    for (int channel = 0; channel < output.pixelStride(); channel += kLanes) {
      Float4 sum{};
      for (int dy = 0; dy < taps; ++dy) {
        for (int dx = 0; dx < taps; ++dx) {
          const float* const from = input.at(row.image, std::clamp(top + dy, 0, input.height - 1),
                                             std::clamp(left + dx, 0, input.width - 1));
          sum = multiplyAdd(load(from + channel), splat(down[dy] * across[dx]), sum);
        }
      }
      store(output.at(row.image, row.y, x) + channel, sum);
    }
  }
}

}  // namespace kakudai
