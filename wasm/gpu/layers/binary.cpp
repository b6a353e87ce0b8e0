#include "gpu/layers/shared/vector_layer.h"

namespace kakudai::gpu {

Layer makeLayer(const Binary& binary, const LayerSource& source) {
  return byVectors(source, Kernel{"binary"}, {.mode = static_cast<int>(binary.kind)}, 2);
}

}  // namespace kakudai::gpu
