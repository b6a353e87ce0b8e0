#include "gpu/layers/shared/vector_layer.h"

namespace kakudai::gpu {

Layer makeLayer(const SpatialAttention& op, const LayerSource& source) {
  return byVectors(source, Kernel{"spatialAttention"},
                   {.sides = {op.across.side, op.down.side},
                    .gridShift = {op.across.shift, op.down.shift},
                    .overlap = op.overlap,
                    .bias = source.library.store(op.bias),
                    .mode = op.depth / kSliceChannels},
                   2 * op.keyCount());
}

}  // namespace kakudai::gpu
