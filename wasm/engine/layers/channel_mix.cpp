#include "engine/layers/shared/row_layer.h"
#include "kernels/channel_attention.h"

namespace kakudai {

std::unique_ptr<Layer> makeLayer(const ChannelMix& op, const LayerSource& source) {
  return byRows(source, [&op](const RowCall& call) {
    const FeatureMap values = call.input(0);
    const auto [image, y] = call.row;
    const int step = op.side * values.channels;
    const float* shares = call.input(1).data + y % op.side * step * op.depth;
    for (int x = 0; x < op.side; ++x) {
      for (int first = 0; first < values.channels; first += op.depth, shares += op.depth * op.depth) {
        mixChannels(shares, op.depth, {values.at(image, y, x) + first, call.output.width / op.side, step},
                    call.output.at(image, y, x) + first, step);
      }
    }
  });
}

}  // namespace kakudai
