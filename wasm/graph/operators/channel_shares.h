#pragma once

#include "graph/operators/channel_heads.h"

namespace kakudai {

// The shares of attention across channels, over the whole map and the whole batch. Each place within a square
// of `side` has its own. The input's channels are [query, key][head][depth], and the result's are
// [place][head][key][query]. A job freezes them like a gate, and ChannelMix applies them.
struct ChannelShares : ChannelHeads {
  static Signature signature() { return {}; }
  void check(Shapes inputs) const { checkHeads(inputs[0], 2); }
  [[nodiscard]] Shape shape(Shapes /*inputs*/) const { return {side * side * channels() * depth}; }
  // As for GlobalAverage, tiles need no context for it.
  [[nodiscard]] Window window() const { return {.period = side}; }
  static double cost() { return 0; }
};

}  // namespace kakudai
