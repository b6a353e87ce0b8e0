#pragma once

#include "graph/operators/channel_heads.h"

namespace kakudai {

// Attention across channels within each square of `side`. The input's channels are
// [query, key, value][head][depth].
struct WindowChannelAttention : ChannelHeads {
  static Signature signature() { return {}; }
  void check(Shapes inputs) const { checkHeads(inputs[0], 3); }
  [[nodiscard]] Shape shape(Shapes inputs) const {
    return {channels(), inputs[0].height, inputs[0].width, true};
  }
  [[nodiscard]] Window window() const { return squaresOf(side); }
  [[nodiscard]] double cost() const { return 2.0 * depth; }
};

}  // namespace kakudai
