#include "gpu/layers/shared/vector_layer.h"

namespace kakudai::gpu {

Layer makeLayer(const SpatialAttention& op, const LayerSource& source) {
  return byVectors(source, Kernel{"spatialAttention"},
                   {.bias = source.library.store(op.bias), .mode = op.depth / kSliceChannels},
                   2 * op.keySide() * op.keySide());
}

}  // namespace kakudai::gpu
