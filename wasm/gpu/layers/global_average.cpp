#include "gpu/layers/shared/whole_map_layer.h"

namespace kakudai::gpu {

Layer makeLayer(const GlobalAverage& /*average*/, const LayerSource& source) {
  return overWholeMap(source, Kernel{"globalAverage"});
}

}  // namespace kakudai::gpu
