#include <algorithm>
#include <cmath>

#include "engine/layers/shared/row_layer.h"

namespace kakudai {
namespace {

// The two pixels that a sample lies between along one axis, and the second one's share.
struct Between {
  int first;
  int second;
  float share;
};

Between between(int centre, float offset, int length) {
  constexpr auto kFarthest = static_cast<float>(OffsetSample::kReach);
  const float bounded = std::clamp(offset, -kFarthest, kFarthest);
  // A NaN must reach the result through the share, and never an address.
  const float whole = std::isnan(bounded) ? 0 : std::floor(bounded);
  const int first = centre + static_cast<int>(whole);
  return {std::clamp(first, 0, length - 1), std::clamp(first + 1, 0, length - 1), bounded - whole};
}

void sampleRow(const OffsetSample& op, const RowCall& call) {
  const FeatureMap input = call.input(0);
  const FeatureMap offsets = call.input(1);
  const Taps taps = call.taps();
  const int image = call.row.image;
  const int groupChannels = input.channels / op.groups;
  const int y = call.row.y + taps.shift.y;
  const int centreY = taps.first.y + OffsetSample::kReach + y / op.factor;
  for (int column = 0; column < call.output.width; ++column) {
    const int x = column + taps.shift.x;
    const int centreX = taps.first.x + OffsetSample::kReach + x / op.factor;
    const float* offset = offsets.at(image, centreY, centreX) + y % op.factor * op.factor + x % op.factor;
    float* const to = call.output.at(image, call.row.y, column);
    for (int first = 0; first < input.channels; first += groupChannels, offset += op.factor * op.factor) {
      const Between across = between(centreX, offset[0], input.width);
      const Between down = between(centreY, offset[op.offsetsPerAxis()], input.height);
      const auto alongRow = [&](int row, int channel) {
        const float left = input.at(image, row, across.first)[channel];
        return left + across.share * (input.at(image, row, across.second)[channel] - left);
      };
      for (int channel = first; channel < first + groupChannels; ++channel) {
        const float top = alongRow(down.first, channel);
        to[channel] = top + down.share * (alongRow(down.second, channel) - top);
      }
    }
    std::fill(to + input.channels, to + input.pixelStride(), 0.0F);
  }
}

}  // namespace

std::unique_ptr<Layer> makeLayer(const OffsetSample& op, const LayerSource& source) {
  return byRows(source, [&op](const RowCall& call) { sampleRow(op, call); });
}

}  // namespace kakudai
