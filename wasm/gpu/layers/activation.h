#pragma once

#include "gpu/layers/layer.h"

namespace kakudai::gpu {

// Stores a leaky activation's slope for each channel, and returns their offset.
int storeSlopes(const Activation& leaky, const LayerSource& source);

}  // namespace kakudai::gpu
