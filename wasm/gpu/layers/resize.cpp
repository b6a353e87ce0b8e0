#include "gpu/layers/shared/vector_layer.h"

namespace kakudai::gpu {

Layer makeLayer(const Resize& resize, const LayerSource& source) {
  const int taps = source.step.window.taps;
  return byVectors(source, Kernel{"resize"}, {.weights = source.library.store(resize.weights())},
                   taps * taps);
}

}  // namespace kakudai::gpu
