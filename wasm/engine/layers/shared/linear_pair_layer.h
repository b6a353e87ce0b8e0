#pragma once

#include <optional>
#include <vector>

#include "engine/layers/layer.h"
#include "kernels/attention.h"

namespace kakudai {

// Either half of a transformer's block: a step's two `linears` with its residual sum. Between them is
// attention, or else a GELU. The layer keeps `positionBias`, and points the attention at it.
std::unique_ptr<Layer> makeLinearPair(const LayerSource& source, std::optional<Attention> attention,
                                      std::vector<float> positionBias = {});

}  // namespace kakudai
