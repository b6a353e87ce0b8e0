#include "engine/layers/shared/row_layer.h"

namespace kakudai {
namespace {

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

}  // namespace

std::unique_ptr<Layer> makeLayer(const AveragePool& pool, const LayerSource& source) {
  return byRows(source,
                [&](const RowCall& call) { poolRow(call.input(), pool.factor, call.output, call.row); });
}

}  // namespace kakudai
