#include "engine/layers/shared/row_layer.h"
#include "kernels/channel_attention.h"

namespace kakudai {

// The first row of each band of windows does the whole band.
std::unique_ptr<Layer> makeLayer(const WindowChannelAttention& op, const LayerSource& source) {
  return byRows(source, [&op](const RowCall& call) {
    const auto [image, top] = call.row;
    if (top % op.side != 0) return;
    const FeatureMap input = call.input();
    std::array<float, std::size_t{ChannelHeads::kLargestDepth} * ChannelHeads::kLargestDepth> shares;
    for (int left = 0; left < call.output.width; left += op.side) {
      for (int head = 0; head < op.heads(); ++head) {
        const int first = head * op.depth;
        ChannelProducts products(op.depth, op.channels());
        for (int y = top; y < top + op.side; ++y)
          products.add({input.at(image, y, left) + first, op.side, input.channels});
        products.writeShares(op.keys, op.temperatures[head], shares.data());
        for (int y = top; y < top + op.side; ++y) {
          const PixelRun values{input.at(image, y, left) + 2 * op.channels() + first, op.side,
                                input.channels};
          mixChannels(shares.data(), op.depth, values, call.output.at(image, y, left) + first, op.channels());
        }
      }
    }
  });
}

}  // namespace kakudai
