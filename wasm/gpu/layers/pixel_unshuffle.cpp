#include "gpu/layers/shared/vector_layer.h"

namespace kakudai::gpu {

Layer makeLayer(const PixelUnshuffle& /*unshuffle*/, const LayerSource& source) {
  return byVectors(source, Kernel{"pixelUnshuffle"}, {}, kSliceChannels);
}

}  // namespace kakudai::gpu
