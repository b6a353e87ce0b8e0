#include "gpu/layers/shared/vector_layer.h"

namespace kakudai::gpu {

Layer makeLayer(const ResizeLike& /*op*/, const LayerSource& source) {
  return byVectors(source, Kernel{"resizeLike"}, {}, 4);
}

}  // namespace kakudai::gpu
