#include "kernels/channel_filters.h"

namespace kakudai {

void resampleRow(const FeatureMap& input, const Taps& taps, const float* weights, const FeatureMap& output,
                 RowIndex row) {
  const int y = row.y + taps.shift.y;
  const int top = taps.first.y + y / taps.spread * taps.stride;
  const float* const down = weights + y % taps.spread * taps.taps;
  for (int x = 0; x < output.width; ++x) {
    const int left = taps.first.x + (x + taps.shift.x) / taps.spread * taps.stride;
    const float* const across = weights + (x + taps.shift.x) % taps.spread * taps.taps;
    for (int channel = 0; channel < output.pixelStride(); channel += kLanes) {
      Float4 sum{};
      for (int dy = 0; dy < taps.taps; ++dy) {
        if (down[dy] == 0) continue;
        const float* const line = input.at(row.image, std::clamp(top + dy, 0, input.height - 1), 0) + channel;
        for (int dx = 0; dx < taps.taps; ++dx) {
          const float* const from = line + std::clamp(left + dx, 0, input.width - 1) * input.pixelStride();
          sum = multiplyAdd(load(from), splat(down[dy] * across[dx]), sum);
        }
      }
      store(output.at(row.image, row.y, x) + channel, sum);
    }
  }
}

void depthwiseRow(const FeatureMap& input, const Taps& taps, const float* numbers, Beyond beyond,
                  const FeatureMap& output, RowIndex row) {
  const int channels = output.pixelStride();
  const int top = taps.first.y + row.y * taps.stride;
  for (int x = 0; x < output.width; ++x) {
    const int left = taps.first.x + x * taps.stride;
    float* const sums = output.at(row.image, row.y, x);
    copyVectors(numbers + taps.taps * taps.taps * channels, channels, sums);
    const float* weights = numbers;
    for (int dy = 0; dy < taps.taps; ++dy) {
      for (int dx = 0; dx < taps.taps; ++dx, weights += channels) {
        const float* const from = input.atOrBeyond(row.image, top + dy, left + dx, beyond);
        for (int channel = 0; from != nullptr && channel < channels; channel += kLanes)
          store(sums + channel,
                multiplyAdd(load(from + channel), load(weights + channel), load(sums + channel)));
      }
    }
  }
}

}  // namespace kakudai
