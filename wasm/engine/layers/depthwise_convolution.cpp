#include "engine/layers/shared/row_layer.h"
#include "schedule/lowered_filter.h"

namespace kakudai {
namespace {

// `numbers` are [tap][channel], and then a bias for each channel.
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

}  // namespace

std::unique_ptr<Layer> makeLayer(const DepthwiseConvolution& filter, const LayerSource& source) {
  return byRows(source, [numbers = lowerDepthwise(filter, kLanes),
                         beyond = beyondOf(filter.padding)](const RowCall& call) {
    depthwiseRow(call.input(), call.taps(), numbers.data(), beyond, call.output, call.row);
  });
}

}  // namespace kakudai
