#include "engine/layers/shared/row_layer.h"
#include "kernels/planes.h"

namespace kakudai {

std::unique_ptr<Layer> makeLayer(const Constant& constant, const LayerSource& source) {
  return byRows(source, [&](const RowCall& call) {
    interleaveRow(constant.values.data(), {1, 1}, {}, call.output, call.row);
  });
}

}  // namespace kakudai
