#include "gpu/layers/shared/vector_layer.h"

namespace kakudai::gpu {

Layer makeLayer(const GridShuffle& op, const LayerSource& source) {
  return byVectors(source, Kernel{"gridShuffle"}, {.mode = op.undoes ? -op.side : op.side});
}

}  // namespace kakudai::gpu
