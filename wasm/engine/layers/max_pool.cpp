#include "engine/layers/shared/row_layer.h"

namespace kakudai {

std::unique_ptr<Layer> makeLayer(const MaxPool& op, const LayerSource& source) {
  return byRows(source, [&op](const RowCall& call) {
    const FeatureMap input = call.input();
    const int image = call.row.image;
    const int top = (call.part.y + call.row.y) * op.stride;
    for (int column = 0; column < call.output.width; ++column) {
      const int left = (call.part.x + column) * op.stride;
      for (int channel = 0; channel < input.pixelStride(); channel += kLanes) {
        Float4 peak = load(input.at(image, top, left) + channel);
        for (int y = top; y < std::min(top + op.kernel, input.height); ++y) {
          for (int x = left; x < std::min(left + op.kernel, input.width); ++x)
            peak = maximum(peak, load(input.at(image, y, x) + channel));
        }
        store(call.output.at(image, call.row.y, column) + channel, peak);
      }
    }
  });
}

}  // namespace kakudai
