#include "gpu/layers/shared/vector_layer.h"

namespace kakudai::gpu {

Layer makeLayer(const Constant& constant, const LayerSource& source) {
  return byVectors(source, Kernel{"constant"}, {.weights = source.library.store(constant.values)});
}

}  // namespace kakudai::gpu
