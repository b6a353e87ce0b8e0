#include "engine/layers/shared/row_layer.h"
#include "schedule/lowered_filter.h"

namespace kakudai {
namespace {

constexpr int kPixelsAtOnce = 4;

// For neighbouring pixels whose taps are all within the input. Their sums stay in registers, and share each
// weight.
void depthwiseInside(const FeatureMap& input, const Taps& taps, const float* corner, const float* numbers,
                     float* to) {
  const int channels = input.pixelStride();
  const int step = taps.stride * channels;
  for (int channel = 0; channel < channels; channel += kLanes) {
    std::array<Float4, kPixelsAtOnce> sums;
    sums.fill(load(numbers + taps.taps * taps.taps * channels + channel));
    const float* weights = numbers + channel;
    for (int dy = 0; dy < taps.taps; ++dy) {
      const float* from = corner + dy * input.rowStride + channel;
      for (int dx = 0; dx < taps.taps; ++dx, weights += channels, from += channels) {
        for (int pixel = 0; pixel < kPixelsAtOnce; ++pixel)
          sums[pixel] = multiplyAdd(load(from + pixel * step), load(weights), sums[pixel]);
      }
    }
    for (int pixel = 0; pixel < kPixelsAtOnce; ++pixel) store(to + pixel * channels + channel, sums[pixel]);
  }
}

// `numbers` are [tap][channel], and then a bias for each channel.
void depthwiseRow(const FeatureMap& input, const Taps& taps, const float* numbers, Beyond beyond,
                  const FeatureMap& output, RowIndex row) {
  const int channels = output.pixelStride();
  const int top = taps.first.y + row.y * taps.stride;
  for (int x = 0; x < output.width; ++x) {
    const int left = taps.first.x + x * taps.stride;
    float* const sums = output.at(row.image, row.y, x);
    if (x + kPixelsAtOnce <= output.width && input.contains(top, left) &&
        input.contains(top + taps.taps - 1, left + (kPixelsAtOnce - 1) * taps.stride + taps.taps - 1)) {
      depthwiseInside(input, taps, input.at(row.image, top, left), numbers, sums);
      x += kPixelsAtOnce - 1;
      continue;
    }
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

}  // namespace

std::unique_ptr<Layer> makeLayer(const DepthwiseConvolution& filter, const LayerSource& source) {
  return byRows(source, [numbers = lowerDepthwise(filter, kLanes),
                         beyond = beyondOf(filter.padding)](const RowCall& call) {
    depthwiseRow(call.input(), call.taps(), numbers.data(), beyond, call.output, call.row);
  });
}

}  // namespace kakudai
