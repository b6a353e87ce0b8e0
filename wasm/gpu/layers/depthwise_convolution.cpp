#include "gpu/layers/shared/vector_layer.h"
#include "schedule/lowered_filter.h"

namespace kakudai::gpu {

Layer makeLayer(const DepthwiseConvolution& filter, const LayerSource& source) {
  const Call fixed{.weights = source.library.store(lowerDepthwise(filter, kSliceChannels)),
                   .mode = static_cast<int>(filter.padding)};
  return byVectors(source, Kernel{"depthwiseConvolution"}, fixed, filter.kernel * filter.kernel);
}

}  // namespace kakudai::gpu
