#pragma once

#include <optional>

#include "kernels/attention.h"

namespace kakudai {

// Two linear layers with attention or a GELU between them: either half of a transformer's block. A cell goes
// through all three while it is in the cache. The call has the first layer's weights and the second's
// epilogue.
struct LinearPair {
  const float* firstBias = nullptr;
  std::optional<Attention> attention;
  FilterShape second;
  const float* secondWeights = nullptr;  // both layers are packed for the direct kernel

  [[nodiscard]] std::size_t scratchSize(const FilterShape& first) const;
  void run(const ConvolutionCall& call, std::span<const Cell> cells, float* scratch) const;
};

}  // namespace kakudai
