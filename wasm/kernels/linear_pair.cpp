#include "kernels/linear_pair.h"

#include <algorithm>

#include "kernels/cell_rows.h"
#include "kernels/vector_math.h"

namespace kakudai {
namespace {

constexpr int kGroups = kWindowTokens / kGroupRows;

[[gnu::noinline]] void activate(float* matrix, int columns, const float* bias) {
  const Gelu gelu;
  for (int group = 0; group < kGroups; ++group, matrix += matrixSize(kGroupRows, columns)) {
    for (int column = 0; column < columns; column += kLanes) {
      const Float4 offset = load(bias + column);
      float* const first = matrix + columnOffset(column);
#pragma clang loop unroll_count(2)
      for (float* at = first; at != first + kGroupRows * kChunk; at += kChunk)
        store(at, gelu(load(at) + offset));
    }
  }
}

std::bitset<kWindowTokens> presentIn(const ConvolutionCall& call, const Cell& cell) {
  std::bitset<kWindowTokens> present;
  for (int token = 0; token < kWindowTokens; ++token) {
    present[token] =
        call.inputs[0].contains(cell.y - call.pad.y + token / kCell, cell.x - call.pad.x + token % kCell);
  }
  return present;
}

// The scratch memory holds two matrices. Each of the three parts reads one and writes the other.
std::ptrdiff_t largestMatrix(const FilterShape& first, const FilterShape& second) {
  return matrixSize(kWindowTokens, std::max({first.inputs, first.columns, second.columns}));
}

}  // namespace

std::size_t LinearPair::scratchSize(const FilterShape& first) const {
  return 2 * largestMatrix(first, second) + (attention ? attentionScratchSize(attention->depth) : 0);
}

void LinearPair::run(const ConvolutionCall& call, std::span<const Cell> cells, float* scratch) const {
  const FilterShape& first = call.shape;
  float* const narrow = scratch;
  float* const wide = narrow + largestMatrix(first, second);
  float* const hidden = attention ? narrow : wide;
  float* const result = attention ? wide : narrow;
  for (const Cell& cell : cells) {
    for (int group = 0; group < kGroups; ++group) {
      gatherGroup(call, cell, group * kRowsPerGroup, narrow + group * matrixSize(kGroupRows, first.inputs));
    }
    first.multiplier->multiply({kWindowTokens, first.inputs, first.columns}, narrow, call.weights, wide);
    if (attention) {
      attend(*attention, wide, firstBias, presentIn(call, cell), narrow, wide + largestMatrix(first, second));
    } else {
      activate(wide, first.columns, firstBias);
    }
    second.multiplier->multiply({kWindowTokens, second.inputs, second.columns}, hidden, secondWeights,
                                result);
    for (int group = 0; group < kGroups; ++group) {
      scatterGroup(call.epilogue, cell, group * kRowsPerGroup,
                   result + group * matrixSize(kGroupRows, second.columns));
    }
  }
}

}  // namespace kakudai
