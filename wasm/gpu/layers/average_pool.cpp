#include "gpu/layers/shared/vector_layer.h"

namespace kakudai::gpu {

Layer makeLayer(const AveragePool& pool, const LayerSource& source) {
  return byVectors(source, Kernel{"averagePool"}, {}, pool.factor * pool.factor);
}

}  // namespace kakudai::gpu
