#include <stdexcept>

#include "gpu/layers/layer.h"

namespace kakudai::gpu {

// Steps read through a crop (see `Operand`), so there is nothing to compute, and no shader.
Layer makeLayer(const Crop& /*crop*/, const LayerSource& /*source*/) {
  throw std::logic_error("A crop is part of an operand, and never a step.");
}

}  // namespace kakudai::gpu
