#include "engine/layers/shared/row_layer.h"

namespace kakudai {
namespace {

// The two pixels that a result's pixel lies between along one axis, and the second one's share.
struct Neighbours {
  Neighbours(int position, int from, int to) {
    const float centre = std::max(
        (static_cast<float>(position) + 0.5F) * static_cast<float>(from) / static_cast<float>(to) - 0.5F,
        0.0F);
    first = static_cast<int>(centre);
    second = std::min(first + 1, from - 1);
    share = centre - static_cast<float>(first);
  }

  int first;
  int second;
  float share;
};

}  // namespace

std::unique_ptr<Layer> makeLayer(const ResizeLike& /*op*/, const LayerSource& source) {
  return byRows(source, [](const RowCall& call) {
    const FeatureMap like = call.input(0);
    const FeatureMap input = call.input(1);
    const Neighbours down(call.part.y + call.row.y, input.height, like.height);
    for (int x = 0; x < call.output.width; ++x) {
      const Neighbours across(call.part.x + x, input.width, like.width);
      for (int channel = 0; channel < input.pixelStride(); channel += kLanes) {
        const auto alongRow = [&](int y) {
          const Float4 left = load(input.at(call.row.image, y, across.first) + channel);
          return left + (load(input.at(call.row.image, y, across.second) + channel) - left) * across.share;
        };
        const Float4 top = alongRow(down.first);
        store(call.output.at(call.row.image, call.row.y, x) + channel,
              top + (alongRow(down.second) - top) * down.share);
      }
    }
  });
}

}  // namespace kakudai
