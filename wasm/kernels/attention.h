#pragma once

#include <bitset>
#include <cstddef>

#include "kernels/convolution.h"

namespace kakudai {

// A window is a cell, and its pixels are the rows of a matrix.
constexpr int kWindowTokens = kCell * kCell;

struct Attention {
  int heads = 0;
  int depth = 0;  // a multiple of 8
  // Scores are kept as powers of two, so both are times log2(e).
  float scale = 0;
  const float* positionBias = nullptr;  // [head][key][query]
};

constexpr std::ptrdiff_t attentionScratchSize(int depth) {
  return (depth + kWindowTokens + 1) * kWindowTokens;
}

// `projected` has the columns [query, key, value][head][depth], which still lack `bias`. Only the pixels that
// are `present` are attended to. `mixed` gets the columns [head][depth].
void attend(const Attention& attention, const float* projected, const float* bias,
            std::bitset<kWindowTokens> present, float* mixed, float* scratch);

}  // namespace kakudai
