#pragma once

#include "gpu/layers/layer.h"

namespace kakudai::gpu {

// A layer in which each thread makes one vector of the result, from so many `reads`. Its calls are `fixed`
// with the step's views and window filled in.
Layer byVectors(const LayerSource& source, const Kernel& kernel, const Call& fixed, int reads = 1);

}  // namespace kakudai::gpu
