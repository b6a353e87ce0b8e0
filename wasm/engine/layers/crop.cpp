#include <stdexcept>

#include "engine/layers/layer.h"

namespace kakudai {

// Steps read through a crop (see `Operand`), so there is nothing to compute.
std::unique_ptr<Layer> makeLayer(const Crop& /*crop*/, const LayerSource& /*source*/) {
  throw std::logic_error("A crop is part of an operand, and never a step.");
}

}  // namespace kakudai
