#include <algorithm>

#include "engine/layers/shared/row_layer.h"

namespace kakudai {
namespace {

// By nearest neighbour. The output is the part of the enlarged input that starts at `origin`.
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

// `weights` are [place among the spread][tap], for both axes. Borders are clamped.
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

}  // namespace

std::unique_ptr<Layer> makeLayer(const Resize& resize, const LayerSource& source) {
  return byRows(source, [&resize, weights = resize.weights()](const RowCall& call) {
    if (resize.kind == Resize::Kind::Nearest)
      return repeatRow(call.input(), resize.factor, call.taps().shift, call.output, call.row);
    resampleRow(call.input(), call.taps(), weights.data(), call.output, call.row);
  });
}

}  // namespace kakudai
