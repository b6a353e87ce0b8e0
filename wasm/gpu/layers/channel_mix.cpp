#include "gpu/layers/shared/vector_layer.h"

namespace kakudai::gpu {

Layer makeLayer(const ChannelMix& op, const LayerSource& source) {
  return byVectors(source, Kernel{"channelMix"}, {.mode = op.depth}, 2 * op.depth);
}

}  // namespace kakudai::gpu
