#include "engine/layers/shared/row_layer.h"

namespace kakudai {
namespace {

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

}  // namespace

std::unique_ptr<Layer> makeLayer(const PixelShuffle& shuffle, const LayerSource& source) {
  return byRows(
      source, [&](const RowCall& call) { shuffleRow(call.input(), shuffle.factor, call.output, call.row); });
}

}  // namespace kakudai
