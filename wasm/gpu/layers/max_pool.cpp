#include "gpu/layers/shared/vector_layer.h"

namespace kakudai::gpu {

Layer makeLayer(const MaxPool& op, const LayerSource& source) {
  return byVectors(source, Kernel{"maxPool"}, {.sides = {op.kernel, op.kernel}, .mode = op.stride},
                   op.kernel * op.kernel);
}

}  // namespace kakudai::gpu
