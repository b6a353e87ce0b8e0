#include "gpu/layers/shared/vector_layer.h"

namespace kakudai::gpu {

Layer makeLayer(const PixelShuffle& /*shuffle*/, const LayerSource& source) {
  return byVectors(source, Kernel{"pixelShuffle"}, {}, kSliceChannels);
}

}  // namespace kakudai::gpu
