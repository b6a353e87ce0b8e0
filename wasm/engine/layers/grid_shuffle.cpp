#include "engine/layers/shared/row_layer.h"

namespace kakudai {

std::unique_ptr<Layer> makeLayer(const GridShuffle& op, const LayerSource& source) {
  return byRows(source, [&op](const RowCall& call) {
    const FeatureMap input = call.input();
    const auto [image, y] = call.row;
    const int row = op.sourceOf(call.part.y + y, input.height);
    for (int x = 0; x < call.output.width; ++x) {
      copyVectors(input.at(image, row, op.sourceOf(call.part.x + x, input.width)), input.pixelStride(),
                  call.output.at(image, y, x));
    }
  });
}

}  // namespace kakudai
