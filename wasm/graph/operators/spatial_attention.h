#pragma once

#include <utility>

#include "graph/operators/operator.h"

namespace kakudai {

// softmax(query · key + bias) · value, for each head, within windows of any size. Its input's channels are
// [query, key, value][head][depth], and the queries are scaled already. It runs between any layers;
// WindowAttention is the faster form for swin_unet's.
//
// A map counts as filled up with zeros, at its right and bottom, to a multiple of a window's longer side.
struct SpatialAttention {
  static constexpr int kDepthMultiple = 4;
  static constexpr int kLargestDepth = 64;
  static constexpr int kMostKeys = 48 * 48;

  // The grid of windows along one axis.
  struct Axis {
    int side = 1;
    // It starts so many pixels before the map, which leaves partial windows at the borders.
    int shift = 0;

    bool operator==(const Axis&) const = default;
  };

  int heads = 1;
  int depth = kDepthMultiple;
  Axis down;
  Axis across;
  // Keys come from so many more pixels around the window. Beyond the map, keys and values are then zeros.
  int overlap = 0;
  std::vector<float> bias;  // [head][row][column], by how far the query lies beyond the key: see `biasIndex`

  [[nodiscard]] Axis longer() const { return down.side > across.side ? down : across; }
  [[nodiscard]] int keySide(Axis axis) const { return axis.side + 2 * overlap; }
  [[nodiscard]] int keyCount() const { return keySide(down) * keySide(across); }
  [[nodiscard]] int biasSide(Axis axis) const { return axis.side + keySide(axis) - 1; }
  [[nodiscard]] int biasArea() const { return biasSide(down) * biasSide(across); }
  // For a query's place in its window and a key's place among the keys.
  [[nodiscard]] int biasIndex(int queryY, int queryX, int keyY, int keyX) const {
    return (queryY - keyY + keySide(down) - 1) * biasSide(across) + queryX - keyX + keySide(across) - 1;
  }

  static Signature signature() { return {}; }
  Numbers numbers() { return {&bias}; }

  void check(Shapes inputs) const {
    checkedSize(heads, 1, bounds::channels, "a layer's number of heads");
    checkedSize(depth, 1, kLargestDepth, "a head's number of channels");
    checkedSize(overlap, 0, bounds::multiple, "a window's overlap");
    for (const Axis axis : {down, across}) {
      checkedSize(axis.side, 1, bounds::multiple, "a window's side");
      checkedSize(axis.shift, 0, overlap > 0 ? 0 : axis.side - 1, "a window's shift");
    }
    checkedSize(keyCount(), 1, kMostKeys, "a window's area");
    if (depth % kDepthMultiple != 0 || inputs[0].channels != 3 * heads * depth ||
        longer().side % std::min(down.side, across.side) != 0 ||
        std::cmp_not_equal(bias.size(), heads * biasArea())) {
      throw BadModel("a layer's weights do not match its size");
    }
  }

  [[nodiscard]] Shape shape(Shapes inputs) const {
    return {heads * depth, inputs[0].height, inputs[0].width, true};
  }

  static bool fits(Shapes /*inputs*/) { return true; }

  // One window serves both axes: the longer side's, with room for the shorter ones that straddle its ends.
  [[nodiscard]] Window window() const {
    const auto [side, shift] = longer();
    const int shorter = std::min(down.side, across.side);
    const int reach = overlap + ((down.shift - across.shift) % shorter == 0 ? 0 : shorter);
    return {side + 2 * reach, side, shift + reach, side, shift, reach * side, true, side};
  }

  [[nodiscard]] double cost() const { return 2.0 * keyCount(); }

  bool operator==(const SpatialAttention&) const = default;
};

}  // namespace kakudai
