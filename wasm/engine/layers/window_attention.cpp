// softmax(scale * query · key + bias) · value within each window, between its two linear layers.
#include <numbers>
#include <utility>

#include "engine/layers/shared/linear_pair_layer.h"

namespace kakudai {

static_assert(WindowAttention::kSide == kCell);

// The kernel raises 2 and not e to each score, and wants the bias as [head][key][query].
std::unique_ptr<Layer> makeLayer(const WindowAttention& attention, const LayerSource& source) {
  constexpr float kLog2OfE = std::numbers::log2e_v<float>;
  constexpr int kPairs = kWindowTokens * kWindowTokens;
  std::vector<float> bias(attention.bias.size());
  for (int index = 0; index < attention.heads * kPairs; ++index) {
    const int key = index % kPairs / kWindowTokens;
    const int query = index % kWindowTokens;
    bias[index] = attention.bias[index / kPairs * kPairs + query * kWindowTokens + key] * kLog2OfE;
  }
  return makeLinearPair(source, Attention{attention.heads, attention.depth, attention.scale * kLog2OfE},
                        std::move(bias));
}

}  // namespace kakudai
