#pragma once

#include "graph/operators/channel_heads.h"

namespace kakudai {

// Mixes a map's channels, [head][depth], by its second input, which is what ChannelShares gives.
struct ChannelMix {
  int depth = 4;
  int side = 1;

  static Signature signature() { return {2, 2, false}; }
  static Numbers numbers() { return {}; }

  void check(Shapes inputs) const {
    checkedSize(depth, 1, ChannelHeads::kLargestDepth, "a head's number of channels");
    checkFactor(side);
    if (!inputs[0].spatial || inputs[1].spatial || depth % 4 != 0 || inputs[0].channels % depth != 0 ||
        inputs[1].channels != side * side * inputs[0].channels * depth) {
      throw BadModel("a layer's weights do not match its size");
    }
  }

  static Shape shape(Shapes inputs) { return inputs[0]; }
  [[nodiscard]] bool fits(Shapes inputs) const { return isWholeSquares(inputs[0], side); }
  [[nodiscard]] Window window() const { return squaresOf(side); }
  [[nodiscard]] double cost() const { return depth; }

  bool operator==(const ChannelMix&) const = default;
};

}  // namespace kakudai
