#pragma once

#include "graph/operators/operator.h"

namespace kakudai {

// DySample's enlargement. Each output pixel is a bilinear sample of the first input, with clamped borders, at
// an offset from the input pixel that it lies in. The second input has the offsets, in input pixels: its
// channels are [x, y][group of channels][row][column] for the `factor`² output pixels.
struct OffsetSample {
  // Offsets are clamped to this, because a tile needs a bound on its context. An untrained one is below 0.5.
  static constexpr int kReach = 8;

  int factor = 1;
  int groups = 1;

  static Signature signature() { return {2, 2}; }
  static Numbers numbers() { return {}; }

  void check(Shapes inputs) const {
    checkFactor(factor);
    checkedSize(groups, 1, bounds::channels, "a layer's number of groups");
    if (inputs[0].channels % groups != 0 || inputs[1].channels != 2 * offsetsPerAxis())
      throw BadModel("a layer's offsets do not match its channels");
  }

  [[nodiscard]] int offsetsPerAxis() const { return groups * factor * factor; }

  [[nodiscard]] Shape shape(Shapes inputs) const {
    return resized(inputs[0], inputs[0].channels, [&](std::int64_t side) { return side * factor; });
  }

  static bool fits(Shapes inputs) { return haveOneSize(inputs); }
  [[nodiscard]] Window window() const { return {2 * kReach + 1, 1, kReach, factor, 0, kReach * factor}; }
  static double cost() { return 4; }

  bool operator==(const OffsetSample&) const = default;
};

}  // namespace kakudai
