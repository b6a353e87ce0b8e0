#include "engine/layers/shared/row_layer.h"

namespace kakudai {
namespace {

void unshuffleRow(FeatureMap input, int factor, FeatureMap output, RowIndex row) {
  float* to = output.at(row.image, row.y, 0);
  for (int x = 0; x < output.width; ++x, to += output.pixelStride()) {
    store(to + output.pixelStride() - kLanes, Float4{});
    for (int channel = 0; channel < output.channels; ++channel) {
      const int y = row.y * factor + channel / factor % factor;
      to[channel] = input.at(row.image, y, x * factor + channel % factor)[channel / (factor * factor)];
    }
  }
}

}  // namespace

std::unique_ptr<Layer> makeLayer(const PixelUnshuffle& unshuffle, const LayerSource& source) {
  return byRows(source, [&](const RowCall& call) {
    unshuffleRow(call.input(), unshuffle.factor, call.output, call.row);
  });
}

}  // namespace kakudai
