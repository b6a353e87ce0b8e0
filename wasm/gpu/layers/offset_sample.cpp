#include "gpu/layers/shared/vector_layer.h"

namespace kakudai::gpu {

Layer makeLayer(const OffsetSample& op, const LayerSource& source) {
  // Each of a vector's channels reads two offsets and four pixels.
  return byVectors(source, Kernel{"offsetSample"}, {.mode = op.groups}, 6 * kSliceChannels);
}

}  // namespace kakudai::gpu
