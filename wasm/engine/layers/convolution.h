#pragma once

#include "engine/layers/layer.h"

namespace kakudai {

// For a step that `lowerFilter` takes. `cost` is its operator's.
std::unique_ptr<Layer> makeConvolution(const LayerSource& source, double cost);

}  // namespace kakudai
