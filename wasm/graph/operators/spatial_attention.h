#pragma once

#include <utility>

#include "graph/operators/operator.h"

namespace kakudai {

// softmax(query · key + bias) · value, for each head, within square windows of any side. Its input's channels
// are [query, key, value][head][depth], and the queries are scaled already. It runs between any layers;
// WindowAttention is the faster form for swin_unet's.
struct SpatialAttention {
  static constexpr int kDepthMultiple = 4;
  static constexpr int kLargestDepth = 64;
  static constexpr int kLargestKeySide = 48;

  int heads = 1;
  int depth = kDepthMultiple;
  int side = 1;
  // The grid starts so many pixels before the map, which leaves partial windows at the borders.
  int shift = 0;
  // Keys come from so many more pixels around the window. Beyond the map, keys and values are then zeros.
  int overlap = 0;
  std::vector<float> bias;  // [head][row][column], by how far the query lies beyond the key: see `biasIndex`

  [[nodiscard]] int keySide() const { return side + 2 * overlap; }
  [[nodiscard]] int biasSide() const { return side + keySide() - 1; }
  // Along one axis, for a query's place in its window and a key's place among the keys.
  [[nodiscard]] int biasIndex(int query, int key) const { return query - key + keySide() - 1; }

  static Signature signature() { return {}; }
  Numbers numbers() { return {&bias}; }

  void check(Shapes inputs) const {
    checkedSize(heads, 1, bounds::channels, "a layer's number of heads");
    checkedSize(depth, 1, kLargestDepth, "a head's number of channels");
    checkedSize(side, 1, kLargestKeySide, "a window's side");
    checkedSize(overlap, 0, (kLargestKeySide - side) / 2, "a window's overlap");
    checkedSize(shift, 0, overlap > 0 ? 0 : side - 1, "a window's shift");
    if (depth % kDepthMultiple != 0 || inputs[0].channels != 3 * heads * depth ||
        std::cmp_not_equal(bias.size(), heads * biasSide() * biasSide())) {
      throw BadModel("a layer's weights do not match its size");
    }
  }

  [[nodiscard]] Shape shape(Shapes inputs) const {
    return {heads * depth, inputs[0].height, inputs[0].width, true};
  }

  [[nodiscard]] bool fits(Shapes inputs) const {
    return inputs[0].height % side == 0 && inputs[0].width % side == 0;
  }

  [[nodiscard]] Window window() const {
    return {keySide(), side, shift + overlap, side, shift, overlap * side, true, side};
  }

  [[nodiscard]] double cost() const { return 2.0 * keySide() * keySide(); }

  bool operator==(const SpatialAttention&) const = default;
};

}  // namespace kakudai
