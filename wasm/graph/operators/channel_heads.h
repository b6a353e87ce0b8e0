#pragma once

#include "graph/operators/operator.h"

namespace kakudai {

// The parameters of attention across channels. Within a head, each channel of the result is a mixture of the
// value's channels. The shares are softmax(temperature × the cosine of a query's channel and a key's
// channel), with both seen as vectors over a set of pixels.
struct ChannelHeads {
  static constexpr int kLargestDepth = 64;

  int depth = 4;  // a multiple of 4
  int keys = 4;   // the channels of a head that get a share. The others only fill its vectors.
  // Of the squares of pixels that the operator tells apart.
  int side = 1;
  std::vector<float> temperatures;  // for each head

  [[nodiscard]] int heads() const { return static_cast<int>(temperatures.size()); }
  [[nodiscard]] int channels() const { return heads() * depth; }

  Numbers numbers() { return {&temperatures}; }

  // `parts` is how many of query, key and value its map holds.
  void checkHeads(const Shape& map, int parts) const {
    checkedSize(heads(), 1, bounds::channels, "a layer's number of heads");
    checkedSize(depth, 1, kLargestDepth, "a head's number of channels");
    checkedSize(keys, 1, depth, "a head's number of channels");
    checkFactor(side);
    if (depth % 4 != 0 || map.channels != parts * channels())
      throw BadModel("a layer's weights do not match its size");
  }

  [[nodiscard]] bool fits(Shapes inputs) const { return isWholeSquares(inputs[0], side); }

  bool operator==(const ChannelHeads&) const = default;
};

}  // namespace kakudai
