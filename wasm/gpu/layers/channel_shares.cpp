#include "gpu/layers/shared/whole_map_layer.h"

namespace kakudai::gpu {

Layer makeLayer(const ChannelShares& op, const LayerSource& source) {
  return overWholeMap(
      source, Kernel{"channelShares"},
      {.sides = {op.depth, op.keys}, .spread = op.side, .bias = source.library.store(op.temperatures)});
}

}  // namespace kakudai::gpu
